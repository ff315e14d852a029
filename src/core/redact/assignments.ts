import { isCode, isDescription, isHarmless, looksChosen, looksRandom, namesSecret } from "./judge.ts";
import type { Mention } from "./names.ts";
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
    return !/^[\s,;)+]\s|^\s|^[,)]/.test(value.text) && fitsLiteral(mention, value) ? value : undefined;
  if (isCode(value.text) || /^[,)]|^[=>]+$/.test(value.text) || operator.includes("==")) return undefined;

  const before = text.slice(Math.max(0, start - 2), start);
  const isArgument = /\($|, /.test(before) || /[,)]/.test(text.charAt(value.end));
  const isSetting = operator === "=" && (!isArgument || name === name.toUpperCase());
  if (isSetting || isDefault) return fitsLiteral(mention, value) && value.text !== name ? value : undefined;
  if (namesSecret(value.text) && !/^[a-z-]+$/.test(value.text)) return undefined;
  if (!fitsLiteral(mention, value)) return undefined;
  if (looksChosen(value.text)) return value;
  if (
    isArgument ||
    isDescription(value.text) ||
    (/^(?:pass(?:word|wd)?|pwd?)$/.test(value.text) && !operator.includes(":"))
  )
    return undefined;
  if (mention.kind !== "password" && name !== name.toUpperCase() && !/[_-]/.test(name)) return undefined;
  if (matchAt(endOfLine, text, value.end)) return value;
  return mention.kind === "password" ? bareWords(text, value) : undefined;
}

/** A passphrase of several bare words that fills the rest of its line, or one word that ends a sentence. */
function bareWords(text: string, first: Value): Value | undefined {
  if (matchAt(/\.(?:\s|$)| (?:and|for|on|\(|\/|-) ?/y, text, first.end)) return first;
  const rest = matchAt(/(?: [a-z]{3,12}){2,23}(?=\r?\n|$)/y, text, first.end)?.[0];
  if (!rest || rest.trim().split(" ").some(isDescription) || !/^[a-z]+$/.test(first.text)) return undefined;
  return valueBetween(text, first.start, first.end + rest.length, true);
}

/** `--password x`, and the settings that follow their name after a space: `ENV NAME x`, `.netrc`. */
function flagged(text: string, mention: Mention): Value | undefined {
  const { name, start, end } = mention;
  const isFlag = /^--?[a-z]/i.test(name) && !/^--(?:no|ask|prompt|show|with|use|skip|reset)-/.test(name);
  const before = text.slice(Math.max(0, start - 120), start);
  const isSetting =
    /^(?:requirepass|masterauth)$/.test(name) ||
    (name === "password" &&
      /\b(?:machine|default)\s[\s\S]*\blogin \S+(?:\s|\\n)+$|\bmachine \S+\.\S+\s+$/.test(before)) ||
    (/(?:\bENV|\bsetx?|\bsetenv|\bset -g?x) \S*$/.test(before) &&
      /[A-Z_]/.test(name + before.slice(-1).replace(".", "_")));
  if (!isFlag && !isSetting) return undefined;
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
  return value.quoted || !isTalk || value.text === "secret" ? value : undefined;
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
    // `["password", "email"]` is a list of names.
    if (
      value &&
      call.includes(",") &&
      (!looksChosen(value.text) || !/\(\\*["']$/.test(text.slice(Math.max(0, start - 4), start)))
    )
      return undefined;
  }
  if (!value || isHarmless(value.text) || (!value.quoted && isCode(value.text))) return undefined;
  return fitsLiteral(mention, value) ? value : undefined;
}

/** Whether a value known to be a literal is the kind of thing that its name promises. */
function fitsLiteral({ name, kind }: Mention, { text }: Value): boolean {
  const isVariable = /^[A-Z\d_]+$/.test(name);
  if (kind === "maybe") {
    // Under a bare "key", hexadecimal is usually a hash or an id.
    return (
      text.length >= 16 &&
      looksRandom(text) &&
      /^[\w+/=.~-]+$/.test(text) &&
      (isVariable || !/^(?:\w+[-_:])?[a-f\d-]+$|[/.].*[/.]/.test(text))
    );
  }
  if (/\s/.test(text)) {
    if (/^(?:Bearer|Basic) /.test(text) || namesSecret(text.replace(/[\d!,']/g, ""))) return false;
    return kind === "password" || /secret|_key/i.test(name);
  }
  if (kind === "password")
    return (
      text.length >= 3 &&
      !(/^[A-Z]/.test(text) && kindWord.test(text)) &&
      !(text.includes("_") && text.toLowerCase() === name.toLowerCase())
    );
  if (/^\d+$/.test(text)) return text.length >= (/pin$/i.test(name) ? 4 : 8);
  if (looksChosen(text)) return text.length >= 6;
  if (/^(?:pass|pin|credentials?|creds)$/i.test(name)) return false;
  if (/^token$/.test(name)) return text.length >= 20 && !namesSecret(text);
  return (
    text.length >= 6 && (isVariable || !isDescription(text)) && text.toLowerCase() !== name.toLowerCase()
  );
}

/** A form's label: `"password": "Password"`. */
const kindWord = /^(?:Password|Passwort|Contraseña|Senha):?$/;
