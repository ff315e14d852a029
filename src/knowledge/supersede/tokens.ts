import { classes, grammar, words } from "./lexicon.ts";

export interface Token {
  /** In lower case. */
  word: string;
  tag: NonNullable<ReturnType<typeof grammar.get>> | "word" | "name" | "number" | "possessive" | "pause";
  /** What a number measures, as only like measures compete. */
  measure?: string;
  /** Capitalised at the start of a sentence, where a name and a common word look the same. */
  capital?: boolean;
}

/** Idioms become single words, and contractions whole ones. */
const rewrites: [RegExp, string][] = [
  [/[’‘]/g, "'"],
  [/(?<=\p{L}s)'(?= \p{L})/gu, "'s"],
  [/\b[Tt]he user's\b|^User's\b/g, "my"],
  [/\b[Tt]he user\b(?= \w+(?:s|ed)\b| is)|^User\b(?= \w+(?:s|ed)\b| is)/g, "I"],
  [/\b(?:can't|cannot) stand\b/gi, "hate"],
  [/\b(?:can't|cannot)\b/gi, "can not"],
  [/\bwon't\b/gi, "will not"],
  [/n't\b/gi, " not"],
  [/'m\b/gi, " am"],
  [/'re\b/gi, " are"],
  [/'ve(?: got\b)?/gi, " have"],
  [/'ll\b/gi, " will"],
  [/'d\b/gi, " would"],
  [/\blet's\b/gi, "we"],
  [/\b(it|that|he|she|there)'s\b/gi, "$1 is"],
  [/'s(?= (?:now|been|on|at|in|moved|the|a|not)\b)/g, " is"],
  [/\bno (?:longer|more)\b(?! than)/gi, "nolonger"],
  [/\b(?:instead of|rather than|in place of|as opposed to)\b|, not\b/gi, " instead"],
  [/\binstead(?=[.!,;]|$)/gi, "now"],
  [/\bin favou?r of\b/g, "for"],
  [/\b(?:from now on|going forward|these days|as of (?:now|today)|from here on)\b/gi, "now"],
  [
    /\b(?:g[ai]ven? up(?: on)?|got rid of|c[ao]me off|(?:moved|migrated|switched) (?:off(?: of)?|away from|out of))\b/gi,
    "dropped",
  ],
  [/\b(?:am|is|are) (?:now )?(?:in charge of|responsible for)\b/g, "owns"],
  [/\b(?:(?:has|have|is) )?(?:took|taken|takes|taking) over as(?: the)?\b/g, "is now the"],
  [/\b(?:(?:has|have|is) )?(?:took|taken|takes|taking) over\b/g, "now owns"],
  [/\bgot (?=(?:engaged|married|divorced)\b)/g, "am now "],
  [/\b(?:got|gets|been) (?=\w+[^e]ed\b)/g, "was "],
  [/\b(?:had|managed) to (?=\w)/g, ""],
  [/\b(?:finished|completed) (?=\w+ing\b)/g, ""],
  [/\b(?:went|gone|is|are|am) (?:up|down) to\b|\bgone to\b/g, "changed to"],
  [/\b(?:(?:broke|split) up with|ripped out|phased out|(?:are|am) off|stepped down as)\b/g, "dropped"],
  [/^(\p{L}+) and I (?:broke|split) up\b/gu, "I dropped $1"],
  [/\b(?:put|puts|took|brought|knocked) ((?:\S+ ){1,4})(?:up|down|back|forward) to\b/g, "changed $1to"],
  [
    /\b(?:I|[Ww]e)(?: have)? (?:have|got|found|hired) a new ([a-z -]{2,30})(?:[,:]| called| named) (?=\p{Lu})/gu,
    "my $1 is now ",
  ],
  [/^[Tt]hey(?: have)? (?=(?:\w+ ){1,2}(?:my|our|the) )/g, "we "],
  [/(?<=\b(?:after|every|takes|lasts|is|to) )an? (?=(?:minute|hour|day|week|month|year)\b)/g, "1 "],
  [/\bleave(s?)(?= at \d)/g, "depart$1"],
  [/\bannually\b/g, "every 1 year"],
  // Whatever was done to a thing, it was changed if it went "to" a number.
  [
    /(?<=^|\b(?:I|[Ww]e|have|has|just) )(?!Added|added)\p{L}+[^e\W]ed ((?:the|my|our) (?:\S+ ){1,4}?)(?:(?:up|down|back) )?to (?=[$€£]?\d|(?:two|three|four|five|six|seven|eight|nine|ten) )/gu,
    "changed $1to ",
  ],
  [/\bruns(?= the (?:\S+ ){0,2}(?:team|department|group|office|project)\b)/g, "leads"],
  [/\b(left|quit|retired|resigned|stepped down) and (?=my |our |the |\p{Lu})/gu, "$1; "],
  [/\b(?:when|after|once)(?= (?:\S+ ){1,2}(?:left|quit|retired|resigned|stepped down)\b)/g, "because"],
  [/\b(?:rent|share)(s?) an? (?:\S+ )?(?:studio|flat|apartment|house|room|condo) (?=in )/g, "live$1 "],
  [
    /\b(?:bought|found|got|rented) an? (?:\S+ ){1,2}in ((?:\p{Lu}\S* ){1,3})and moved (?:there|in\b(?! \p{Lu}))/gu,
    "moved to $1",
  ],
  [
    /\b(?:I|[Ww]e)(?: have)? (?:hired|appointed|named) ((?:\p{Lu}\S* ){1,3})as ((?:my|our|the) [a-z -]{2,30})/gu,
    "$2 is now $1",
  ],
  [/\b(?:passed|handed over) to(?= \p{Lu})/gu, "changed to"],
  [/\bI(?: have)?(?: just)? turned (?=\d+\b(?! [a-z]+s\b))/g, "I am now "],
  [/\bany more\b/g, "anymore"],
  [/\bdropped(?= [^,.]{0,60}\bto \D?\d)/gi, "lowered"],
  [/\bnow that\b/g, "now because"],
  [/\b(?:(?:has|have) become|became)\b/g, "is now"],
  [/\b(hour|week|month|year)ly(?= now|[.,]|$)/g, "every 1 $1"],
  [/\bdaily(?= now|[.,]|$)/g, "every 1 day"],
  [/\bonce (?=a |per )/g, "1 times "],
  [/\btwice\b/g, "2 times"],
  [/(?<=\b[A-Z][a-z]+ \d\d?(?:st|nd|rd|th)?), (?=\d{4}\b)/g, " "],
  [/\bon call\b/g, "on-call"],
  [
    /^(?:(?:(?:quick |small )?(?:update|correction)|heads up|new (?:policy|rule|plan)|scrap that|scratch that|change of plans?)[,:]|actually,?)/gi,
    "now",
  ],
  [
    /^(?:(?:please )?(?:remember|note|keep in mind)(?: that|:|,)?|for the record,?|(?:it )?turns out(?: that)?) (?!#?\d)/gi,
    "",
  ],
  [/\b(\d+|two|three|four|six)-(?=(?:minute|hour|day|week|month|year)\b)/g, "$1 "],
  [/\b(?:turn(?:ed)?|switch(?:ed)?) off\b/gi, "disabled"],
  [/\b(?:turn(?:ed)?|switch(?:ed)?) on\b/gi, "enabled"],
  [/\b(?:ended up|wound up)\b/gi, "now"],
  [/\b(?:decided|agreed|chose|opted) to\b/gi, ""],
  [/\bwould (?:rather|prefer)\b/g, "prefer"],
  [/\b(?:go|goes) by\b/g, "name is"],
  [/\b[Cc]all me\b/g, "my name is"],
  [/\btimes? out after\b/g, "timeout is"],
  [/\bI (now )?report to\b/g, "my manager is $1"],
  [/ (now )?reports to\b/g, "'s manager is $1"],
  [/\b(?:due to|thanks to|in order to|given)\b/g, "because"],
  [
    /\b(?:start(?:ed)?|got|took|landed|accepted) (?:a |my )?(?:new )?(?:job|role|position) (?=at|with|as)/gi,
    "now work ",
  ],
  [/\bstarted (?=(?:at|with) \p{Lu}|as an? )/giu, "now work "],
  [/\bpackage manager\b/gi, "package-manager"],
  [/\bvs code\b/gi, "VSCode"],
  [/\bgithub actions\b/gi, "GitHub-Actions"],
  [/\b(\d{1,2}(?::\d\d)?) ?([ap])\.?m\b/gi, "$1$2m"],
];

const numerals = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const units = classes(
  {
    duration:
      "ms s sec secs second seconds min mins minute minutes h hr hrs hour hours day days week weeks month months year years",
    bytes: "kb mb gb tb kib mib gib",
    mass: "mg mcg g kg kilos lb lbs",
    distance: "km mile miles",
    money: "dollars euros pounds usd eur gbp",
    share: "% percent",
    repeats: "times",
  },
  words,
);
const weekday = /^(?:mon|tues|wednes|thurs|fri|satur|sun)day(?=s?$)/;
const month =
  /^(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)$/;
const pieces =
  /'s\b|[,;:()—–](?=\s|$)|[(—]| - |[.!](?=\s+\p{Lu})|[$€£#@~/]?[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}_+#%]|[-./:@=]+(?=[\p{L}\p{N}])|,(?=\d{3})|'(?!s\b)(?=\p{L}))*/gu;

function measureOf(word: string): string | undefined {
  if (/^\d{1,2}(?::\d\d(?:[ap]m)?|[ap]m)$|^(?:noon|midnight)$/.test(word)) return "time";
  if (/^\d{4}-\d\d-\d\d$|^\d+(?:st|nd|rd|th)$|^q[1-4]$/.test(word)) return "date";
  if (/^[$€£]\d/.test(word)) return "money";
  const suffix = /^v?\d[\d.,]*(\D*)$/.exec(word)?.[1];
  // "1Password" is a name.
  if (suffix && suffix.length > 4 && !units.has(suffix) && /^\p{L}+$/u.test(suffix)) return undefined;
  return suffix === undefined ? undefined : (units.get(suffix) ?? "count");
}

export function tokenise(text: string): Token[] {
  const plain = rewrites.reduce((done, [idiom, word]) => done.replace(idiom, word), text);
  const tokens: Token[] = [];
  let previousPiece = "";
  for (const [piece] of plain.matchAll(pieces)) {
    const previous = tokens.at(-1);
    const afterInitial = piece === "." && previous?.tag === "name" && previousPiece.length <= 2;
    const opens = !previous || /^[.!:]$/.test(previous.word);
    previousPiece = piece;
    if (afterInitial) continue;
    const token = read(piece, opens, previous);
    const unit = previous?.measure === "count" ? units.get(token.word) : undefined;
    if (previous && unit) {
      previous.word += token.word.replace(/(?<=..)s$/, "");
      previous.measure = unit;
    } else if (
      previous &&
      /^(?:count date|date count|date date)$/.test(`${previous.measure} ${token.measure}`)
    ) {
      // "4 May" and "May 4" are one date.
      previous.word = [previous.word, token.word].sort().join(" ");
      previous.measure = "date";
    } else tokens.push(token);
  }
  return tokens;
}

function read(piece: string, opens: boolean, previous: Token | undefined): Token {
  const word = piece.toLowerCase().trim();
  if (word === "'s") return { word, tag: "possessive" };
  if (!/[\p{L}\p{N}]/u.test(word)) return { word, tag: "pause" };
  const capital = piece !== word;
  const numeral = numerals.indexOf(word);
  if (numeral >= 0 && (opens || !capital)) return { word: String(numeral), tag: "number", measure: "count" };
  if (weekday.test(word)) return { word, tag: "number", measure: "day" };
  if (month.test(word) && capital && !opens)
    return { word: word.slice(0, 3), tag: "number", measure: "date" };
  const measure = measureOf(word);
  if (measure) return { word: word.replace(/^v|,|:00|(?<=\d)(?:st|nd|rd|th)$/g, ""), tag: "number", measure };
  const isName = capital && !opens && (piece !== "I" || previous?.tag === "name");
  const tag = grammar.get(word);
  if (isName && !(tag && previous?.tag === "pause")) return { word, tag: "name" };
  if (tag) return { word, tag };
  return { word, tag: /^.+\p{Lu}|[\d./@_#:]/u.test(piece) ? "name" : "word", capital };
}
