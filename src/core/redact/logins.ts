import { isCode, isHarmless, looksChosen } from "./judge.ts";
import { matchAt, type Span } from "./span.ts";
import { readValue } from "./values.ts";

/** `login("user", ` and `auth=("user", `. */
const userInCall = /(?: ?= ?)?\((\\?["'])[^\s"']{1,80}\1, ?(?=\\?["'])/y;
/** "credentials for staging: user / ", "login with user:". */
const userInProse =
  /(?: (?:for|to|on)(?: [\w.-]{1,40}){1,5}?)?(?::| is| are| with| as)\*{0,2} `?[\w.@-]{2,60}`?(?: \/ |[/:])/y;

/** The password in a pair of user and password, where nothing names the password itself. */
export function findInLogin(text: string, name: string, end: number): Span | undefined {
  if (!/(?:login|auth|creds|credentials?)$/i.test(name)) return undefined;
  const call = matchAt(userInCall, text, end);
  const lead = call ?? (/auth$/i.test(name) ? null : matchAt(userInProse, text, end));
  const value = lead && readValue(text, end + lead[0].length);
  if (!value || isHarmless(value.text)) return undefined;
  return call || (looksChosen(value.text) && !isCode(value.text) && !/\/|^\d{1,5}$/.test(value.text))
    ? value
    : undefined;
}
