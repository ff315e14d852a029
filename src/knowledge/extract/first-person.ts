import {
  adverb,
  anyOf,
  changed,
  changeVerb,
  dated,
  habit,
  pattern,
  recurring,
  stateVerb,
  workInHand,
} from "./words.ts";

const adverbs = `(?:${adverb} )*`;
const subject = pattern`^(?:(?:my \w+|\w+) and I|I|we)(?: ${adverb})*?(?:(?<be>'?m|'re| am| are)|(?<have>'ve| have(?= ${adverbs}(?:been|got|had|\w+ed|${changeVerb})\b))
  |(?<will>'ll| will)|(?<would>'d| would))? (?<rest>.+)`;

const likes = pattern`^${adverbs}(?:(?:don't|dont|do not|can't|cannot) ${adverbs})?
  (?:prefer\w*|like|love|loved|enjoy\w*|adore|hate\w*|dislike\w*|detest|despise|loathe|avoid\w*|refuse|favou?r|value
  |stand|bear|tolerate|care (?:for|about)|tend (?:to|not)|steer|stay away|shy away|stick (?:to|with)|swear by|insist
  |opt|gravitate|lean towards?|prioriti[sz]e|believe in|try (?:to ${adverbs}(?:avoid|stay|stick|keep|steer|limit)|not to)
  |find .+ (?:too \w+|\w+(?:ing|ful|ious|ive|able|ant)|dull|hard|easier|difficult)|struggle|learn best)\b`;
const fond = pattern`^(?:not )?${adverbs}(?:not )?(?:(?:an?|much of a) (?:\w+ )?fan|(?:\w+ )?(?:into|fond of|keen on|partial to
  |passionate about|drawn to|averse to|opposed to|against)|(?:only|not|not \w+) (?:interested in|comfortable))\b`;
const cannot = pattern`^${adverbs}(?:(?:can't|cannot|can only|must not|won't) (?:eat|drink|have|afford|drive|swim|handle|wear|digest)
  |(?:must|have to|need to) (?:avoid|always|never|limit)|(?:must|should) (?:always|never))\b`;
const decides = pattern`^${adverbs}(?:decided|agreed (?:to|on|that)|chose|chosen|picked(?! up)|settled on|opted|went with|gone with
  |standardi[sz]ed on|(?:going|sticking) with|(?:switching|moving|migrating) (?:\S+ ){0,4}(?:to|from|off)
  |going to (?:use|go with|switch))\b`;
const willChoose = pattern`^${adverbs}(?:use|be using|go with|stick (?:with|to)|switch|migrate|move to|adopt|standardi[sz]e)\b`;

const passingState =
  anyOf(`sure certain glad happy sorry curious excited interested afraid confused lost stuck
  done back here ready good fine ok(?:ay)? tired open grateful thankful aware able unable about going gonna
  looking trying wondering thinking considering hoping getting seeing asking having feeling leaning
  struggling talking saying telling guessing assuming waiting checking testing debugging fixing doing
  worried concerned nervous torn intrigued impressed surprised thrilled eager familiar in_(?:need|a_hurry)
  a_(?:bit|little) so very quite pretty not still too meaning wanting experiencing facing giving`);
const passing = pattern`^${adverbs}(?:not )?${adverbs}${passingState}\b`;
const standing = pattern`^${adverbs}(?:not )?(?:\w+ly )?(?:an?|the|from|in|at|on|based|located|allergic|married|engaged
  |single|divorced|retired|pregnant|vegan|vegetarian|pescatarian|diabetic|deaf|blind|colou?r-?blind|sober|\d+
  |\S*(?:intolerant|handed|free|ic|ian|ish|employed)|lactose|gluten|sensitive|prone|responsible|new to|afraid of|scared of
  |called|named|part of|with|off|no longer|now)\b`;
const ongoing = pattern`^${adverbs}(?:not )?(?:using|living|working|learning|studying|training|taking|teaching|building|renting
  |planning|moving|reading|writing|playing|saving|raising|hosting|staying|leading|managing|attending|expecting|volunteering
  |collecting|practi[sc]ing|dating|driving|leaving|joining|starting|dropping|replacing)\b`;

const state = pattern`^${adverbs}(?:(?:don't|do not) ${adverbs})?(?:${stateVerb}|used to)\b`;
const owns = pattern`^${adverbs}(?:(?:don't|do not) )?(?:have|got) (?!to\b|no (?:idea|clue)|been\b|it\b
  |(?:\w+ ){0,3}(?:questions?|ideas?|feeling|problems?|issues?|doubts?|request|task|list|time|look|trouble)\b)`;
const routine = pattern`^${adverbs}${habit} ${adverbs}(?!(?:thought|knew|heard|wanted|said|meant|need|want|see|ask|wonder)\w*\b)\w`;
const change = pattern`^${adverbs}(?:(?:was|were|been|got) ${adverbs})?(?:${changeVerb}|diagnosed|engaged|accepted|laid off)\b`;
const event = pattern`^${adverbs}(?:\w{2,}ed|went|got|had|took|saw|met|made|won|ran|spent|did|gave|read|wrote|flew|drove|paid|lost|came|found|built|been|was (?:in|at))\b`;
const notEvent = pattern`^${adverbs}(?:wanted|needed|wondered|asked|noticed|reali[sz]ed|mentioned|liked|expected|checked|tested|fixed|pushed
  |merged|committed|deleted|removed|added|updated|edited|rebased|reverted|restarted|pasted)\b`;
const milestone = pattern`^${adverbs}(?:got (?:an?|my|back from)|finished|completed|won|attended|visited|studied|lived|worked|spent|received|booked|earned|met)\b`;
const intends = pattern`^${adverbs}(?:(?:have|need|promised|plan|intend|got) to|promised|must|owe)\b`;

/** The type of memory in a clause whose subject is "I" or "we", if there is one. */
export function firstPersonType(clause: string): string | undefined {
  const { be, have, will, would, rest } = subject.exec(clause)?.groups ?? {};
  if (!rest) return undefined;
  const isWe = /^we/i.test(clause);
  if (would) return pattern`^${adverbs}(?:rather|prefer|never)\b`.test(rest) ? "preference" : undefined;
  if (decides.test(rest)) return "decision";
  if (will) {
    if (willChoose.test(rest) && (isWe || /\b(?:for|instead|from now)\b/i.test(rest))) return "decision";
    return dated.test(rest) ? "commitment" : undefined;
  }
  if (be ? fond.test(rest) : likes.test(rest) || cannot.test(rest)) return "preference";
  if (!be && routine.test(rest)) return "preference";
  if (workInHand.test(rest)) return undefined;
  if (be) {
    const planned = /^(?:\w+ )?(?!(?:think|look|try|wonder|hop|feel|consider))\w+ing\b/i.test(rest);
    if (planned && dated.test(rest)) return "commitment";
    if (ongoing.test(rest)) return "fact";
    const named = /^\p{Lu}\p{Ll}+(?:$|,| \p{Lu})/u.test(rest);
    return named || /^afraid of/.test(rest) || (standing.test(rest) && !passing.test(rest))
      ? "fact"
      : undefined;
  }
  if (intends.test(rest)) return dated.test(rest) ? "commitment" : undefined;
  if (change.test(rest)) return isWe ? "decision" : "fact";
  const since = have && pattern`^${adverbs}been (.+)`.exec(rest)?.[1];
  if (since) {
    if (likes.test(since) || fond.test(since)) return "preference";
    const lasting =
      ongoing.test(since) || standing.test(since) || /\b(?:for|since) /.test(since) || dated.test(since);
    return lasting && !passing.test(since) ? "fact" : undefined;
  }
  if (state.test(rest) || owns.test(rest) || milestone.test(rest)) return "fact";
  if (notEvent.test(rest)) return undefined;
  if (event.test(rest)) return dated.test(rest) || /\brecently\b|\bmy\b/i.test(rest) ? "fact" : undefined;
  const wants = pattern`^${adverbs}(?:\w+n't )?(?:want|need|think|know|feel|see|mean|can|should|was|were|appreciate)\b`;
  return !wants.test(rest) && (recurring.test(rest) || changed.test(rest)) ? "fact" : undefined;
}
