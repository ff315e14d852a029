import { isCode, isCodeWord, isDescription, isHarmless, looksChosen, namesSecret } from "./judge.ts";
import { fitsLiteral } from "./literals.ts";
import type { Mention } from "./names.ts";
import { readPassphrase } from "./prose.ts";
import { matchAt, type Span } from "./span.ts";
import { readValue, spanOf, type Value, valueBetween } from "./values.ts";

const quote = String.raw`(?:\\{0,15}["']|&quot;)`;
const space = String.raw`(?:\s|\\{1,8}[nrt]){0,40}`;
const sticky = (source: string) => new RegExp(source, "iy");

/** `name = `, `"name": `, `**name:** `, `name: str = `, `env["NAME"] = `. */
const assignment = sticky(
  String.raw`(?:${quote}\]?|[*\`]{1,3})?[ \t]{0,40}(?:(?:: ?)?(?:&?str|string)[ \t]{1,4}=|:=|=>|\?=|={1,3}|[:：](?![:/]{2}|:))(?:\*\*(?=\s))?[ \t]{0,40}`,
);
/** The value of a name/value pair in JSON, YAML, XML or HCL, and `<name>value</name>`. */
const pairedValue = sticky(
  `${quote}?,?${space}(?:</(?:key|name)>${space}<(?:string|value)>|(?:\\{${space})?${quote}?(?:value|default)${quote}? {0,8}[:=] {0,8})`,
);
const element =
  /(?: [\w:]{1,20}="[^"<>]{0,80}"){0,4}>\s{0,40}(?:<!\[CDATA\[)?([^<\s][^<\n]{0,4096}?)(?:\]\]>)?(?=\s{0,40}<\/)/dy;
/** `setPassword("x")`, `define("NAME", "x")`, `getenv("NAME") || "x"`. */
const argument = sticky(String.raw`(?:\(|${quote}, ?|(?:${quote}[)\]])? (?:\|\||\?\?|or) )(?=${quote})`);
/** The start of a name whose value follows after a space: in redis.conf, .netrc, a Dockerfile or `config set`. */
const settingName =
  /requirepass|masterauth|(?<=\b(?:login \S{1,80}|machine \S{1,80}\.\w{2,20})(?:\s|\\n){1,20})password\s{1,8}(?=\S{1,200}(?:\s{0,8}$|\s{0,8}\n| (?:login|account|machine) ))|(?<=\b(?:ENV|setx?|setenv|set -g?x) (?:\S{0,80}:)?)[\w-]{0,40}[A-Z_]/y;
const blockScalar = /[|>][+-]?\r?\n[ \t]{1,40}/y;
const endOfLine = /[ \t]{0,8}(?:$|[\r\n]|\\+[nr]|["'`]|\\+"| #)/y;
/** Where a bare value gives way to the next parameter of a URL or a connection string. */
const nextParameter = /[&;,][A-Za-z_][\w.-]*=|;[A-Z][a-z]+$|&&|&amp;/;

/** The value given to a secret's name in a variable, flag, config file or program. */
export function findAssigned(text: string, mention: Mention): Span | undefined {
  const value = assigned(text, mention) ?? flagged(text, mention) ?? structured(text, mention);
  return value && spanOf(text, value);
}

function assigned(text: string, mention: Mention): Value | undefined {
  const { name, start, end } = mention;
  const operator = matchAt(assignment, text, end)?.[0];
  if (!operator) return undefined;
  // `/etc/passwd: no such file`, and the `"password" : "text"` of a ternary.
  if (/^\w\/$|^\? ["']$/.test(text.slice(Math.max(0, start - (text[start - 1] === "/" ? 2 : 3)), start))) {
    if (operator.includes(":")) return undefined;
  }
  let position = end + operator.length;
  position += matchAt(blockScalar, text, position)?.[0].length ?? 0;
  const isDefault = text.startsWith("${", start - 2) && text[position] === "-";
  if (isDefault) position++;
  const value = readValue(text, position, isDefault ? /\}/ : nextParameter);
  if (!value || isHarmless(value.text)) return undefined;
  // A quote straight after `password: ` may be the end of a prompt's string.
  if (value.quoted)
    return !/^[\s,;)+]\s|^\s|^[,)]|^\+[\w.]+(?:$|[+,])/.test(value.text) && fitsLiteral(mention, value)
      ? value
      : undefined;
  if (isCode(value.text) || /^[,)]|^\+[A-Za-z_.]+$/.test(value.text) || operator.includes("=="))
    return undefined;

  const before = text.slice(Math.max(0, start - 2), start);
  const isArgument = /\($|, /.test(before) || /^(?:\)|,(?!\S))/.test(text.slice(value.end, value.end + 2));
  const isSetting = operator === "=" && (!isArgument || name === name.toUpperCase());
  if (isSetting || isDefault) {
    if (!fitsLiteral(mention, value) || (value.text === name && !/^[a-z]+$/.test(name))) return undefined;
    // In a properties file, the value is the rest of its line.
    const isProperty =
      mention.kind === "password" &&
      /(?:^|\n)(?:[a-z-]+\.)+$/.test(text.slice(Math.max(0, start - 80), start));
    const rest = isProperty && matchAt(/(?: [^\s#]{1,40}){1,8}(?=\r?\n|$)/y, text, value.end)?.[0];
    return rest ? valueBetween(text, value.start, value.end + rest.length, true) : value;
  }
  if (!fitsLiteral(mention, value) || (namesSecret(value.text) && !/^[a-z-]+$/.test(value.text)))
    return undefined;
  if (looksChosen(value.text)) return value;
  return isArgument ? undefined : plainWords(text, mention, value, operator.includes(":"));
}

/** After `name: ` or `name = `, a plain word may be a setting, or else code or the start of a sentence. */
function plainWords(
  text: string,
  { name, kind }: Mention,
  value: Value,
  afterColon: boolean,
): Value | undefined {
  const isCompound = /[_-]/.test(name) || name === name.toUpperCase();
  if (isCodeWord(value.text) || (kind !== "password" && !isCompound)) return undefined;
  if (!afterColon && /^(?:pass(?:word|wd)?|pwd?)$/.test(value.text)) return undefined;
  const endsLine = matchAt(endOfLine, text, value.end);
  const isYaml = afterColon && (isCompound || /^[a-z]/.test(name));
  if (endsLine && isYaml && kind === "password") return value;
  if (isDescription(value.text)) return undefined;
  if (endsLine) return value;
  if (kind !== "password") return undefined;
  return matchAt(/\.(?:\s|$)| (?:and |for |on |[(/-])/y, text, value.end)
    ? value
    : readPassphrase(text, value);
}

/** `--password x`, and the settings that follow their name after a space: `ENV NAME x`, `.netrc`. */
function flagged(text: string, mention: Mention): Value | undefined {
  const { name, start, end } = mention;
  const isFlag = /^--?[a-z]/i.test(name) && !/^--(?:no|ask|prompt|show|with|use|skip|reset)-/.test(name);

  if (!isFlag && !matchAt(settingName, text, start)) return undefined;
  const gap = matchAt(
    /\\{0,7}["'], ?(?=\\{0,7}["'])|[ \t]{1,8}(?:\\\r?\n\s{0,40})?(?![-|<>&\s])/y,
    text,
    end,
  )?.[0];
  const value = gap && readValue(text, end + gap.length);
  if (!value || isHarmless(value.text) || !fitsLiteral(mention, value)) return undefined;
  const isTalk =
    isDescription(value.text) ||
    /^(?:flags?|options?|arg\w*|param\w*|PASS\w*|TOKEN|SECRET|KEY|VALUE)$/.test(value.text);
  const endsArgument =
    /^[a-z]{5,}$/.test(value.text) &&
    !/^(?:flag|option|arg|param)/.test(value.text) &&
    matchAt(/$|\r?\n| -/y, text, value.end);
  return value.quoted || !isTalk || endsArgument || value.text === "secret" ? value : undefined;
}

function structured(text: string, mention: Mention): Value | undefined {
  const { name, start, end } = mention;
  const pair = matchAt(pairedValue, text, end)?.[0];
  const inner = /[<:.]/.test(text.charAt(start - 1)) ? matchAt(element, text, end)?.indices?.[1] : undefined;
  const call = matchAt(argument, text, end)?.[0];
  let value: Value | undefined;
  if (pair) value = readValue(text, end + pair.length);
  else if (inner) value = valueBetween(text, inner[0], inner[1], true);
  else if (call && (call !== "(" || /^(?:set|with)/i.test(name))) {
    value = readValue(text, end + call.length);
    if (value && call.includes(",") && !isSecondArgument(text, mention, value)) return undefined;
  }
  if (!value || isHarmless(value.text) || (!value.quoted && isCode(value.text))) return undefined;
  return fitsLiteral(mention, value) ? value : undefined;
}

/** Tells `define("PASSWORD", "x")` from a list of names such as `["password", "email"]`. */
function isSecondArgument(text: string, { start }: Mention, value: Value): boolean {
  const callee = /(\w*)\(\\*["']$/.exec(text.slice(Math.max(0, start - 24), start))?.[1];
  return (
    callee !== undefined &&
    (looksChosen(value.text) || /^(?:define|get|put|set|setdefault)$|env$|Property$/i.test(callee))
  );
}
