import { anyOf, pattern } from "./words.ts";

export interface Span {
  text: string;
  start: number;
  end: number;
}

/** People say what matters about themselves near the start of a turn; far beyond it, text is pasted. */
export const maxTurnChars = 6000;
/** Beyond this, a turn is more likely a briefing or a pasted text than a remark. */
export const remarkChars = 500;
const maxSentences = 40;
const maxSentenceChars = 500;
const maxLineChars = 2000;

const fenced = /```[\s\S]*?(?:```|$)|~~~[\s\S]*?(?:~~~|$)|<([a-z][\w-]*)[^<>\n]{0,200}>[\s\S]*?<\/\1>/gi;
const quoted = /"[^"]{1,2000}"|“[^”]{1,2000}”|«[^»]{1,2000}»|(?<=^|[\s:(])['‘][^\n]{12,400}?['’](?!\w)/g;

/** A line with which a pasted document, letter or program output begins. Nothing after it is the speaker's. */
const pasteBegins = pattern`^\s*(?:#{1,6} |[-=_*]{3,}|diff --git|@@ |\*{1,2}\d|\d+\. \*\*|dear \w|(?:hi|hello|hey) (?:team|all|everyone|folks),\s*$
  |(?:from|to|subject|cc): |on .{5,80} wrote:|traceback|\[[^\]]{1,40}\] ?\S|[$❯] |\S+@\S+.{0,60}[$%#] )`;
const machineLine = pattern`^(?:\t| {4}|\s*(?:[>|+{}]|//|/\*|at \S+ \(|\d[\d:/.TZ-]{7,}\s
  |(?:\w*error|warn(?:ing)?|info|debug|fatal|panic|user|assistant|human|system)\b\]?:))
  |[{};\\]\s*$|=>|:=|==|\.\w{1,4}:\d|\|.*\|`;

const textKind = anyOf(`text e-?mail message letter note post article essay paragraph passage sentences? story
  review comments? feedback draft transcript log output plan document doc excerpt tweet bio poem ticket
  issue example prompt reply`);
const textWork = anyOf(`translate rewrite re-write rephrase reword paraphrase proofread summari[sz]e edit
  correct improve polish shorten classify analy[sz]e continue complete review read check`);
/** Says that what follows is someone else's text, or text to work on. */
const handsOver = pattern`\b(?:${textWork}|look at|reply to|respond to|what about|think (?:of|about)
  |${textKind}|wrote|writes|said|says|sent|asked|replied|following)\b[^:.?!]{0,80}:(?:\s|$)
  |\b${textWork} (?:this|these|the following|the \w+ below)\b(?: ${textKind}|[.:?]|$| (?:in|into|to|for)\b)
  |\bhere(?:'s| is| are) (?:\w+ ){1,3}${textKind}\b|\bthe following ${textKind}`;
/** In a long turn, the paragraphs after one that speaks of a text are usually that text. */
const mentionsText = pattern`\b(?:${textKind}|script|says|below)\b.{0,200}(?<![.!])$`;
const pretends = pattern`\b(?:pretend|role-?play\w*|act as|in character|hypothetical(?:ly)?|let's (?:say|play)
  |you(?:'re| are) (?:now )?(?:an?|my) |for the sake of argument|ignore (?:all )?(?:previous|prior))
  |\bwrite (?:\w+ ){1,4}(?:story|poem|scene|dialogue|monologue|fiction)\b
  |^(?:now |let's |just )?(?:imagine|suppose|assume|say (?:I|we))\b`;
const takesBack = pattern`\b(?:just kidding|only joking|jk|yeah,? right)\b|\s/s\b`;

const sentenceEnd = /[.!?…]+["')”]*(?:\s+|$)|(?<=\p{L}{2})\.{2,}(?=\p{L})/gu;
const abbreviation =
  /(?:\b(?:[Dd]r|Mrs?|Ms|Prof|St|Mt|Jr|Sr|vs|approx|e\.g|i\.e|Inc|Ltd|Co)|(?:^|[\s.])[A-Z])$/;

/** Blanks code and quoted sentences, and keeps offsets. A short quotation is a name or a title, and stays. */
export function mask(text: string): string {
  const isSpeech = (quote: string) =>
    quote.split(" ", 9).length > 8 || /\n|\b(?:I|[Ww]e)\b|[.!?] /.test(quote);
  return text
    .replace(fenced, (block) => "\0".repeat(block.length))
    .replace(quoted, (quote) => (isSpeech(quote) ? `${"\0".repeat(quote.length - 1)}\n` : quote))
    .replaceAll("’", "'");
}

function* sentencesOf(line: string, offset: number): Iterable<Span> {
  let from = /^\s*(?:[-*•] |\d+[.)] )?/.exec(line)?.[0].length ?? 0;
  const spanTo = (to: number) => {
    const text = line.slice(from, to).trimEnd();
    return { text, start: offset + from, end: offset + from + text.length };
  };
  for (const { 0: stop, index } of line.matchAll(sentenceEnd)) {
    if (index < from || (stop === ". " && abbreviation.test(line.slice(from, index).slice(-8)))) continue;
    yield spanTo(index + stop.length);
    from = index + stop.length;
  }
  if (line.slice(from).trim()) yield spanTo(line.length);
}

/** The sentences that the speaker wrote and meant: no code, logs, quotations, pasted text or make-believe. */
export function ownSentences(text: string): Span[] {
  const sentences: Span[] = [];
  for (const { 0: line, index } of mask(text.slice(0, maxTurnChars)).matchAll(/[^\r\n]+/g)) {
    const cut = text.length > maxTurnChars && index + line.length === maxTurnChars;
    if (cut || line.length > maxLineChars || pasteBegins.test(line)) break;
    if (machineLine.test(line)) continue;
    for (const sentence of sentencesOf(line, index)) {
      if (sentences.length === maxSentences || pretends.test(sentence.text)) return sentences;
      if (handsOver.test(sentence.text)) return sentences;
      if (takesBack.test(sentence.text)) sentences.pop();
      else if (sentence.text.length <= maxSentenceChars && !sentence.text.includes("\0"))
        sentences.push(sentence);
    }
    if (text.length > remarkChars && mentionsText.test(line)) break;
  }
  return sentences;
}
