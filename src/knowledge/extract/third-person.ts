import {
  adverb,
  anyOf,
  changed,
  changeVerb,
  dated,
  pattern,
  recurring,
  stateVerb,
  workInHand,
} from "./words.ts";

const copula = anyOf("is are isn't aren't was were");
const auxiliary = anyOf("has have had will must can't cannot doesn't don't won't gets? got");
const feeling = anyOf("prefer like love hate dislike enjoy avoid");
/** The subject ends at the first word that can only be its verb; failing that, at one that may be. */
const shapes = [
  pattern`^(?<subject>.{2,100}?)(?: ${adverb})* (?<verb>${copula}|${auxiliary}) (?<rest>.+)`,
  pattern`^(?<subject>.{2,80}?)(?<!\b(?:the|my|our|an?|to))(?: ${adverb})* (?<verb>(?:${stateVerb}|${feeling})e?s|studies|${changeVerb}|worked|lived|studied|wrote|created|went|took|chose) (?<rest>.+)`,
  pattern`^(?<subject>(?:\S+ ){0,3}?(?:\S+s|\S+ and \S+|team|children|people))(?: ${adverb})* (?<verb>${stateVerb}|${feeling}) (?<rest>.+)`,
  /^(?<subject>(?:[Mm]y|[Oo]ur) [\w -]{2,40}?)(?<verb>'s) (?<rest>(?:an?|at|on|in|now|called|\p{Lu}\S*)\b.*)/u,
];

/** Words that begin a request, a question or a vague subject, never the name of a thing. */
const noSubject = pattern`^${anyOf(`I we you your it its he she they his her their this that these those there here
  what which who how why where when while if unless once after before until some something someone any anything
  nothing none one both either another other others everything most many much more such an? not just then now
  let let's lets make add fix run write show tell give find check create update remove delete change use try
  put set get go see look read open close explain describe list help keep move rename replace ensure verify
  confirm implement generate provide include please do don't thank thanks sounds looks seems good nice
  in on at for to with by from as about like or also maybe too very`)}(?![\w-])`;
const clauseInSubject = pattern`\b(?:I|we|you|it|me|that|if|whether|why|how|what|when|because|so|but|should|can|to be)\b|[:(]`;
/** Things that exist only within the conversation. */
const talk = pattern`\b(?:questions?|answers?|responses?|suggestions?|ideas?|tips?|advice|point|guess|problem|issue|thing|results?
  |output|reason|rest|latter|former|above|following|last one|first one|example|concern|request|task|mistake|apologies|bad|thoughts?)$`;
const passing = pattern`^(?:(?:${adverb}|not|been|be|so|very|quite|pretty|a bit) )*(?:too|down|up(?! to| for)|slow|stuck|wrong|incorrect|missing|empty|red|green
  |flaky|fine|ok(?:ay)?|good|great|bad|done|ready|correct|right|weird|odd|off|unhappy|amazing|awesome|nice|helpful|interesting|important
  |cool|perfect|better|worse|confusing|unclear|misleading|fixed|merged|gone|back|work|sense|to be
  |(?!(?:us|liv|work|mov|runn|listen|study|lead|leav|join|switch|com|visit|start|turn|tak|manag|retir)ing)\w{2,}ing)\b(?! [A-Z\d])`;

const hasValue = (text: string) => /[\p{Lu}\d`/]|\w[.-]\w/u.test(text);

/**
 * The type of memory in a clause about someone or something else, if there is one. `volunteered` says that
 * the turn is a short remark. In a longer one, only what the speaker calls their own is taken as theirs to state.
 */
export function thirdPersonType(clause: string, volunteered: boolean): string | undefined {
  const owned = /^(?:my|our) /i.test(clause);
  if (!(owned || volunteered) || noSubject.test(clause)) return undefined;
  for (const shape of shapes) {
    const { subject, verb, rest } = shape.exec(clause)?.groups ?? {};
    if (!subject || !verb || !rest || clauseInSubject.test(subject)) continue;
    if (talk.test(subject) || passing.test(rest) || workInHand.test(`${subject} ${rest}`)) return undefined;
    // "Restart the server" is an order, whatever its first word is.
    if (/^\S+(?<!\b(?:all|of|and)) (?:the|an?|my|our|all|this) /i.test(`${subject} `)) return undefined;
    if (owned) return /\bfavou?rite|\bprefer|\bgo-to\b/i.test(subject) ? "preference" : "fact";
    const named = /^(?!The\b)\p{Lu}\S*$|\s\p{Lu}|^\S+\p{Lu}/u.test(subject);
    const specific = hasValue(rest) || changed.test(clause) || recurring.test(rest) || dated.test(rest);
    const placed = /^(?:an?|the|my|our|in|at|on|by|to|from|\w+ed (?:in|at|on|by|to|with)) /i.test(rest);
    const plainVerb = !pattern`^(?:${copula}|${auxiliary})$`.test(verb);
    return specific || named || placed || plainVerb ? "fact" : undefined;
  }
  return undefined;
}
