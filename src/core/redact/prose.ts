import { isCode, isDescription, isHarmless, looksChosen, looksRandom, namesSecret } from "./judge.ts";
import type { Mention } from "./names.ts";
import { matchAt, type Span } from "./span.ts";
import { readValue, spanOf, type Value, valueBetween } from "./values.ts";

const links =
  "is|was|are|be|to|as|becomes|remains|ist|lautet|es|est|é|è|är|er|on|je|jest|là|adalah|это|هي|है|->|=>|→|[-–—=]";
const fillers =
  "now|still|just|actually|currently|simply|always|literally|probably|set to|changed to|the following|as follows|this|jetzt|ahora";
/** What leads from the word to its value: "is now", "'s", ":". */
const link = new RegExp(
  String.raw`(?:(?: (?:${links})|['’]s|,? it['’]s)(?: (?:${fillers})){0,2}(?: ?[:,])?(?:\*\*)?\s| ?[:?](?:\*\*)?\s| \| |\r?\n\r?\n(?=\S{12,200}\s{0,4}$))\s{0,4}(?:\`{3}\w{0,10}\n)?`,
  "iy",
);
/** The first word of a phrase that may stand between the two: "for the staging database". */
const phraseStart =
  /,(?= )| (?:\(|(?:for|of|on|to|in|at|from|that|i|we|you|has|had|will|should|must|got|here|now|für|vom|von|des|de|del|du|da|do|di|para|pour|per|voor|för|для|от|к)\s)/iy;
const phraseWord = /,? [^\s]{0,60}?[^\s.!?;:](?=:?\s)/y;
const maxPhraseWords = 8;
const eastAsianLink =
  /[*`]{0,3} ?(?:[\u3040-\u30ff\u4e00-\u9fff]{0,6}?[是为為成はをがに]|[는은가를])?[ 、,]?[:：=]?[*]{0,2} ?(?=[!-~“「『])/y;
const endOfClause =
  /[*`]{0,3}(?:$|[.,;!)]+(?:\s|$|["\\])|\s{0,4}(?:[\r\n]|$)|\\n|"| (?:(?:and|but|if|now|btw|for|so|because|until|which)\b|[-–—(]))/y;
const valueBefore =
  /(?:^|[\s(])((["'`])[^"'`\n]{1,80}\2|[^\s(]{4,200}) (?:(?:as|for|is) (?:the|my|our|your|an?|its|their)|as) (?:[\w-]+ ){0,3}[*`]{0,2}$/i;

/** The secret in a sentence: "the password for staging is x", "use x as the key". */
export function findInProse(text: string, mention: Mention): Span | undefined {
  const value = linked(text, mention) ?? adjacent(text, mention) ?? preceding(text, mention);
  return value && spanOf(text, value);
}

function linked(text: string, mention: Mention): Value | undefined {
  if (/[\u3040-\ud7af]/.test(mention.name + text.slice(mention.end, mention.end + 2)))
    return eastAsian(text, mention);
  let position = mention.end + (matchAt(/[*`_]{0,3}/y, text, mention.end)?.[0].length ?? 0);
  const maxWords = matchAt(phraseStart, text, position) ? maxPhraseWords : 0;
  for (let words = 0; words <= maxWords; words++) {
    const lead = matchAt(link, text, position)?.[0];
    const value = lead && readValue(text, position + lead.length);
    const isStatement =
      /\b(?:is|was|ist|lautet|es|est)\b|['’]s/.test(lead ?? "") &&
      (words === 0 || text.startsWith(" for ", mention.end));
    if (value) {
      const isChange =
        lead === " to " && /\b(?:changed?|set|reset|updated?) [\w' ]{0,30}$/i.test(preamble(text, mention));
      if (isSpoken(mention, value) || ((isStatement || isChange) && isPlainPassword(text, mention, value)))
        return value;
    }
    const passphrase = value && isStatement && mention.kind === "password" && readPassphrase(text, value);
    if (passphrase) return passphrase;
    const word = matchAt(phraseWord, text, position)?.[0];
    if (!word) break;
    position += word.length;
  }
  return undefined;
}

function eastAsian(text: string, mention: Mention): Value | undefined {
  const lead = matchAt(eastAsianLink, text, mention.end)?.[0];
  const value = lead === undefined ? undefined : readValue(text, mention.end + lead.length);
  if (!value) return undefined;
  const isStatement =
    /[是为為は는은:：]/.test(lead ?? "") && matchAt(/$|[\n。，、！]|です|입니다/y, text, value.end);
  return isSpoken(mention, value) || (isStatement && mention.kind === "password" && isWord(value.text))
    ? value
    : undefined;
}

/** "with password x", SQL's `PASSWORD 'x'`. */
function adjacent(text: string, mention: Mention): Value | undefined {
  const gap = matchAt(/(?:\*\*|`)?(?:[ \t]{1,8}|\((?='))/y, text, mention.end)?.[0];
  const value = gap && readValue(text, mention.end + gap.length);
  if (
    !value ||
    (gap === "(" && mention.name !== "PASSWORD") ||
    (/^\d{1,5}$/.test(value.text) && !/pin|pass[wc]/i.test(mention.name))
  )
    return undefined;
  if (value.quoted && mention.name === "PASSWORD") return isHarmless(value.text) ? undefined : value;
  const isGiven = /\b(?:with|using|use) (?:the )?$|\b(?:user(?:name)?|as|login) \S+(?:,| and) $/i.test(
    preamble(text, mention),
  );
  if (value.quoted && !isGiven && /\s/.test(value.text)) return undefined;
  return isSpoken(mention, value) ||
    (isGiven && isPlainPassword(text, mention, value) && !/(?:s|ment|overy|er)$/.test(value.text))
    ? value
    : undefined;
}

function preceding(text: string, mention: Mention): Value | undefined {
  if (!matchAt(/(?<= (?:as|for|is) [\w -]{0,50}[*`]{0,2})/y, text, mention.start)) return undefined;
  const before = preamble(text, mention, 260);
  const match = valueBefore.exec(before);
  if (
    !match?.[1] ||
    !matchAt(/[*`]{0,2}(?:$|[^\w ]| (?:for|and|to|on|in|when|if|of|but|here|instead)\b)/y, text, mention.end)
  )
    return undefined;
  const value = readValue(text, mention.start - before.length + before.indexOf(match[1], match.index));
  if (!value || value.end > mention.start) return undefined;
  const isUsed =
    /\b(?:use|using|enter|type|try)$/i.test(before.slice(0, match.index)) && match[0].includes(" as ");
  if (isUsed && mention.kind === "password" && isWord(value.text)) return value;
  return (isUsed || looksChosen(value.text)) && isSpoken(mention, value) ? value : undefined;
}

function preamble(text: string, { start }: Mention, chars = 40): string {
  return text.slice(Math.max(0, start - chars), start);
}

/** Whether a value stands out from its sentence as a secret would. */
function isSpoken({ kind, name }: Mention, { text, quoted }: Value): boolean {
  if (isHarmless(text) || isCode(text) || /^[-\s,;)]|^\(\d+$|^[\w.-]+@[\w-]+\.[a-z.]{2,}$/.test(text))
    return false;
  if (kind === "password" && !/^pwd$/i.test(name)) {
    if (/^\w+=/.test(text) && !looksRandom(text)) return false;
    return looksChosen(text) || (quoted && text.length >= 4 && !isDescription(text) && !namesSecret(text));
  }
  if (/pin$/i.test(name)) return /^\d{4,8}$/.test(text);
  if (/\s|\/.*\.|=./.test(text.replace(/=+$/, ""))) return false;
  if (kind === "maybe") return text.length >= 20 && looksRandom(text) && !/^[a-f\d-]+$|:|-.*-.*-/.test(text);
  if (/^pass$/i.test(name)) return /^(?![a-f\d]+$)(?=.{6})[A-Za-z]\S*\d/.test(text) && !/[-_/]/.test(text);
  return (
    looksRandom(text) ||
    (text.length >= 6 && looksChosen(text) && /[A-Za-z]/.test(text) && !/^\d+-/.test(text))
  );
}

/** "The password is swordfish." Only a word that ends its clause, as "is stored in" does not. */
function isPlainPassword(text: string, { name, kind }: Mention, value: Value): boolean {
  return (
    kind === "password" &&
    !/pwd|pass$|clave|parola/i.test(name) &&
    isWord(value.text) &&
    !!matchAt(endOfClause, text, value.end)
  );
}

/** Several bare words that end their sentence, with none of the little words that grammar needs. */
export function readPassphrase(text: string, first: Value): Value | undefined {
  const phrase = matchAt(
    /[a-z]{3,12}(?: [a-z]{3,12}){3,23}(?=[.,]?(?:\r?\n|$)|[.,] )/y,
    text,
    first.start,
  )?.[0];
  if (!phrase) return undefined;
  const words = phrase.split(" ");
  const isSentence =
    words.filter(isDescription).length > words.length / 4 ||
    /^\w+ed |\b(?:the|and|for|with|from|that|not)\b/.test(phrase);
  return isSentence ? undefined : valueBetween(text, first.start, first.start + phrase.length, true);
}

function isWord(text: string): boolean {
  return /^\p{L}[\p{L}_-]{3,}!*$/u.test(text) && !isDescription(text) && !isHarmless(text);
}
