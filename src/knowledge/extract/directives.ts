import { anyOf, dated, hasValue, pattern, recurring, toValue, workInHand } from "./words.ts";

export const standingOrder = pattern`\b(?:from now on|going forward|from here on|in (?:the )?future|henceforth|as a rule
  |every time|whenever|at all times|under no circumstances)\b`;
const rule = pattern`^(?:(?:you|we) (?:should|must) |make sure (?:to|you) |to )?
  (?:always|never(?! mind| say never| give up| heard| thought| seen| been| tried| knew| had)|don't ever|do not ever) (?!\w+ed\b|\w{3,}ing\b|an? |the )\w
  |^(?:don't|do not|stop) .*\b(?:ever|again|any ?more|unless I|without (?:asking|my|checking))\b
  |^(?:call|address) me (?!at|when|back|if|later|tomorrow)|^stop (?:using|adding|saying|calling|apologi|asking|suggesting)
  |^(?:don't|do not|avoid|stop) (?:use|add|put|write|include|\w+ing) .*\b(?:in|to|from) (?:your \w+|(?:commit |code )?[a-z]+[^s]s)$
  |^(?:keep|make) (?:your )?(?:answers|replies|responses)\b|^when (?:you \w+|\w+ing) (?:\w+ )?\w+s, (?!I\b|it\b|the\b)
  |^(?:all|every) (?:\S+ ){1,3}(?:should|must) (?!(?:\w+ )?(?:pass|now)\b)|^(?!just )(?:\w+ ){2}only$
  |^prefer .+ (?:over|to) |^no more \w|^(?:can't|cannot) stand |^not a (?:\w+ )?fan of |^we (?:should|must)(?: not|n't) `;

const choose = anyOf(`go_with stick_(?:with|to) switch_(?:\\S+_){0,4}to migrate_(?:\\S+_){0,4}to adopt
  standardi[sz]e_on settle_on`);
const decision = pattern`^(?:let'?s|let us) (?:also |just |now )?(?:${choose} |use .+ (?:for|as|instead of|over) |(?:use|do) (?!both|more|so|them|\d)\S{3,}$|move (?:\S+ ){1,3}to [A-Z\d])
  |^(?:going with|decided (?:to|on)|settled on|switched (?:from|to)|switching (?:from|to)|migrated (?:from|to)) 
  |^use \S+(?: \S+)?,? (?:not|instead of|rather than) |^use (?!an? |the |my )\S+ for (?!the |an? )\w`;
/** "Set the cache TTL to 60 seconds": the value stays after the task is done. */
const setsValue = pattern`^(?:let'?s |let us )?(?:also |just |now )?${anyOf(`set change switch move bump raise lower increase
  decrease reduce cut extend shorten pin upgrade downgrade migrate cap limit reschedule point`)} 
  (?!to |back |over )(?<thing>(?:\S+ ){1,5}?)(?:from (?:\S+ ){1,3})?(?:to|at) (?<value>\S+(?: \S+){0,4})$`;
/** A place in a file or on a screen. */
const layout =
  /\d(?:px|r?em|pt)\b|#[\da-f]{3,6}\b|\b(?:lines?|rows?|columns?|cells?|slides?|files?|folder|font|cursor)\b|\w\/|^the version $/i;
/** "Write commit messages in English": a bare plural stands for every such thing, now and later. */
const convention = pattern`^(?:${anyOf(`write send store keep name format indent put log deploy prefix sign route quote
  address schedule book publish file express price`)} (?!(?:the|an?|this|these|those|some|me|us|\d+|two|three) )
  (?:[\w-]+ ){0,2}[\w-]+[^s\W]s (?:in|to(?= \S*[@#/])|with|as|under|through|via|using|on|from|for(?= \d+ (?:day|week|month|year)))|indent (?:with|using)
  |use (?!an? |the |my )(?:\S+ ){1,3}(?:for|in|as) (?!the |an? |now\b)(?=(?:\S+ ){0,2}\S+(?:s|ing)$))(?<! with(?= (?:just|only|an?|the)\b)) ?\S`;

const namedChoice = /^[Uu]se (?:\p{Lu}\S* ){1,3}(?:for|as) (?:the|our|my) /u;

function settlesValue(clause: string): boolean {
  const { thing, value } = setsValue.exec(clause)?.groups ?? {};
  if (!thing || !value || layout.test(thing) || layout.test(value) || workInHand.test(clause)) return false;
  return hasValue(value) || toValue.test(clause) || (/switch|migrate/i.test(clause) && !value.includes(" "));
}

const reminder = /^(?:remind me|(?:remember|don't forget) to) /i;
const option = pattern`\b(?:option|approach|plan|number|the (?:first|second|third|last|latter|former|other))\b(?: \w+)?$|\bwith \w$|\bfor (?:that|this|it)$`;

/** The type of memory in an instruction that outlasts the task, if the clause is one. */
export function directiveType(clause: string): string | undefined {
  if (rule.test(clause)) return "preference";
  if (decision.test(clause) && !option.test(clause) && !workInHand.test(clause)) return "decision";
  if (settlesValue(clause) || (namedChoice.test(clause) && !workInHand.test(clause))) return "decision";
  if (convention.test(clause) && !workInHand.test(clause)) return "preference";
  if (reminder.test(clause) && (dated.test(clause) || recurring.test(clause))) return "commitment";
  return undefined;
}
