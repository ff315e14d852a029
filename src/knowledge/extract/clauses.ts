import type { Span } from "./prose.ts";
import { anyOf, orderVerb, pattern } from "./words.ts";

export interface Clause extends Span {
  /** The punctuation and connective that join it to the clause before. */
  joint: string;
  /** The discourse markers that were taken off its front. */
  opener: string;
}

const marker =
  anyOf(`ok(?:ay)? alright all_right right yes yeah yep yup no(?!_\\w) nope oh ah hm+ um well so and but
  also plus anyways? actually honestly personally basically frankly however though although besides still
  hey hi hello thanks thank_you sorry sure great cool fine perfect wait please btw fyi by_the_way
  for_the_record for_context for_reference for_future_reference just_so_you_know just_fyi heads[_-]up
  to_be_honest to_be_clear tbh in_general in_fact as_you_know as_I_(?:said|mentioned) unfortunately luckily
  on_(?:another|a_different|a_side|a_related|that)_note that_said you_know you_see the_thing_is in_the_end
  (?:good|big|bad)_news (?:(?:one|a)_)?(?:(?:quick|small|slight|minor|big|important|more)_)?(?:update|correction|reminder|change|thing|note|news)(?=[:,])
  (?:phew|ugh|oops|whoops|wow|yay|argh|finally|sadly|happily|guess_what)(?=[,!:]) (?:make|take)_a_note(?:_that)?(?!_of) change_of_plans?
  (?:now,_)?(?:switch|chang|shift)ing_gears[^,]{0,40} scratch_that on_second_thoughts? after_all new_(?:policy|rule|plan)(?=:) decision(?=:) rule(?=:) turns_out it_turns_out_that
  since(?=_(?:I|we|my|our)\\b) as(?=_(?:I|we|my|our)\\b) because given_that considering(?:_that)? it's_just_that
  speaking_of[^,]{1,60}, I_(?:should|forgot_to)_mention(?:_that)? did_I_mention(?:_that)?
  I_(?:must|have_to)_(?:say|admit) (?:can|could|would)_you(?=_(?:please_)?(?:remember|always|never|(?:set|change|switch|bump|raise|lower|pin)_.+_to_))
  (?:remember|keep_in_mind|bear_in_mind|don't_forget|note(?=_that|:))(?:_that)?(?!_(?:when|how|what|the_time|to_(?!always|never))\\b)`);
const openers = pattern`^(?:${marker}(?:[,:!.]+ *| +[-–—] +| +|$))+`;

const subject = "(?:I|we|my|our|let's)\\b";
const connective = "(?:and|but|so|though|although|because|since|as|given that|considering(?: that)?)";
const asking = anyOf(`can could would will do does did is are should what what's which how where who why when
  any got_any\\w* please maybe`);
const boundary = new RegExp(
  pattern`; +| +[-–—]{1,2} +|—|: (?=${subject})|, +(?:but|so|though|although|because|since)\b,? *
    |, +(?:and )?(?=${subject}|(?:${asking}|it|it's|she|he|they|now|never|always|by the way)\b)
    |(?<!\b(?:such|as (?:well|long|soon|much|far)|ever)|^(?:my )?\w{1,20}(?= and I\b)),? +${connective} +(?=(?:now )?(?:I|we)\b(?! both))
    |,? and (?=(?:need|was wondering|was hoping|would (?:like|love)|want to know)\b)
    |,? +(?:but|because|given that) +(?=${subject}|now\b|it\b)|, (?:and|as) (?=the )
    |(?<=\bto \S{0,40}\d\S{0,40}(?: \w{1,12})?), +(?!(?:and|or|not|which|up|down|from|starting|effective|with)\b)(?=[a-z]+ [a-z]+ [a-z])
    | and (?=(?:he|she|it|they)\b)|(?<=\b(?:left|quit|retired|resigned|stepped down)) and (?=my |our |the |\w+ \w+s )
    |(?<=^(?:I|we|they) [^,]{2,80}) and (?=(?:my|our|the) (?:(?:\S+ ){1,3}(?:is|are) |\S+ \w+s .+ now\b))|, +(?:and )?(?=${orderVerb} (?:the|an?|my|me|her|him|them|it|this|that)\b)`
    .source,
  "gi",
);

/** Cuts a sentence where a new subject or a question begins. */
export function clausesOf(sentence: Span): Clause[] {
  const clauses: Clause[] = [];
  let from = 0;
  let joint = "";
  const cuts = [...sentence.text.matchAll(boundary), { 0: "", index: sentence.text.length }];
  for (const { 0: next, index } of cuts) {
    const part = sentence.text.slice(from, index);
    const opener = openers.exec(part)?.[0] ?? "";
    const text = part.slice(opener.length).replace(/[\s.!?…,;:]+$/, "");
    const start = sentence.start + from + opener.length;
    if (text) clauses.push({ text, start, end: start + text.length, joint, opener });
    joint = text ? next : joint + part + next;
    from = index + next.length;
  }
  return clauses;
}

export const asks = pattern`^(?:(?:${asking}|whose|isn't|aren't|doesn't|didn't|shouldn't)\b(?! not\b)
  |(?:have|has|was|were|am|don't) (?:I|you|we|there|it)\b)`;

export const hedged = pattern`\b(?:maybe|perhaps|probably|possibly|presumably|apparently|supposedly|allegedly
  |might|may (?:be|have|not|need|want)|could(?!n't)|seems?|seemed|looks like|sounds like|not sure|unsure|wonder\w*
  |I (?:think|thought|guess|suppose|believe|assume|suspect|reckon|bet|heard)|afaik|iirc|wish|(?:I|we) hope|hoping|hopefully
  |someday|one day|ideally|whether|rumou?r|according to|said|says|claims?|told|thinks|would(?! rather| prefer|n't))\b`;

export const forTheMoment = pattern`\b(?:for now|this time|this once|for the moment|for this (?:one|task|PR|change|run))\b`;
