import { marker, wordSet } from "./span.ts";

const reference = new RegExp(
  [
    /^\\*\$(?:[{(]|[A-Z_][A-Z\d_]*(?![a-z\d!@#])\b|[a-z_]+(?:[A-Z][a-z]+)*(?:$|[-.[:/])|env:|\d$)/,
    /^(?:\{\{|[#%]\{|%\(|<[%?]|%\w+%$|%[sdvq]$|@[\w-]+@$|__\w+__$)/,
    /^<[A-Za-z_ .-]*(?:\d?>|$)|^\{[\w.[\]'"()]*\}|^\[[A-Za-z_ ]*\]$/,
    /^(?:process\.env|import\.meta|os\.(?:environ|getenv)|ENV\[|env[.:(/]|secrets\.|var\.|vault:|arn:|ENC\[)/,
    /^[a-z]{2,12}:\/\/|^urn:|^\\(?:x1b|u001b)|^[$£€¥][\d.,-]+$/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
);
const placeholder =
  /^[^\p{L}\d]*$|^.{0,14}?(?:\*{3}|\.{3}|…|x{4}|•)[^\p{L}\d]*$|^x+$|^.{0,12}x{8}|^(?:your|insert|replace)[-_ ]|^your[a-z]*(?:key|token|password|secret)$|[-_ ]here$|^\W*(?:redacted|masked|hidden|filtered|placeholder)\W*$/iu;
const path =
  /^(?:~|\.{1,2}|[A-Z]:)[\\/]|^\/(?:[a-z_.][a-z\d_.-]*|Users|Library|Volumes)(?:\/|$)|^[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|md|[jt]sx?|py|go|rs|sh|toml|p12|html)(?::\d+)*$/;
const version = /^[v^~>=]{0,2}\d+\.(?:\d+|x)(?:\.(?:\d+|x))*(?:-[a-z]+[.\d]*)?$/;
const variableName = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)*_(?:KEY|TOKEN|SECRET|PASS(?:WORD)?|PWD|PAT)$/;
const nothing = wordSet(
  "null nil none undefined true false yes no on off empty required optional string n/a tbd todo",
);

/** A reference, placeholder, path or version: never a secret, whatever names it. */
export function isHarmless(value: string): boolean {
  return (
    value.startsWith(marker) ||
    nothing.has(value.toLowerCase()) ||
    [reference, placeholder, path, version, variableName].some((pattern) => pattern.test(value))
  );
}

/** A call, member, index, generic type or pointer. */
export function isCode(value: string): boolean {
  if (/^[A-Za-z_][\w.:]*!?(?:[([]$|\(\))/.test(value)) return true;
  if (
    !/^[&*!([{]{0,3}[A-Za-z_$@][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$]|[([<])|^[&*([{\]]{1,4}[A-Za-z_]+$/.test(
      value,
    )
  ) {
    return false;
  }
  return (
    !/[#^~]|\w[@!%]\w/.test(value) &&
    !looksRandom(value) &&
    !/^[A-Z][a-z]*\.[A-Za-z]+\d+!?$|^[a-z]+\.[a-z]+\d{2,}!?$|\)\w/.test(value)
  );
}

/** Long, and changing between letters, digits and case too often to be made of words. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || /\s/.test(value)) return false;
  const changes =
    value.match(/[a-z](?=\d)|\d(?=[A-Za-z])|[A-Z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))/g)?.length ?? 0;
  return changes >= Math.max(3, value.length / 10);
}

const technicalTerm =
  /^(?:(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[hre]s|ed|u?int|float|tls|ipv|x|v|iso|rfc|cve|http)-?\d[\w-]{0,9}|[uif]\d{1,3}|1password|\d+[-+]?(?:[a-z]{1,2}|bits?|bytes?|char\w*|digits?|days?|hours?|min\w*)(?:-\w+)?|#\d+|\d{4}-\d\d-\d\d.*)$/i;

/** Has a digit or symbol that no word of a sentence would. */
export function looksChosen(value: string): boolean {
  if (value.length < 4 || technicalTerm.test(value)) return false;
  if (/^[\d.,:%-]+$/.test(value)) return /^\d+$/.test(value);
  return /\d|[\p{L}][!@#$%^&*+=~]+\p{L}|\p{L}[@#$%^&]$/u.test(value) || looksRandom(value);
}

/** Words that say something about a password in a sentence, a type or a schema. */
const descriptions = wordSet(`
  a an the this that these those it its my your our their his her mine yours what which where when who how why here
  there not never always also still now just only too very so and or but if then else for with without in of to from
  as at by is are was be same other another different new old default blank unset set sent kept lost gone known unknown
  shown given taken written forgotten stolen broken chosen read reset wrong right correct incorrect valid invalid
  good bad fine ok okay weak strong short long simple easy hard complex safe unsafe secure insecure secret private
  public unique random plain plaintext cleartext clear present absent mandatory necessary important crucial essential
  key sensitive confidential visible stale fresh ready current temporary static dynamic constant common below above
  elsewhere somewhere nothing something anything everything whatever one both each all any some enough again today
  out up down over case case-sensitive numeric alphanumeric identical similar obsolete active inactive useless
  manager policy change login authentication protection hint reuse strength flag option argument parameter
  variable column form page screen
`);

/** Types, keywords and stock variable names, which follow `password:` in code. */
const codeWords = wordSet(`
  str bytes text varchar char int integer number bool boolean object any unknown void never array list dict map
  await async function func lambda return yield typeof self this input value data name user username hash hashed
  field type prompt ask stdin env file auto
`);

export function isCodeWord(value: string): boolean {
  return codeWords.has(value.toLowerCase());
}

/** A word that more likely describes a password than is one. */
export function isDescription(value: string): boolean {
  const word = value.toLowerCase().replace(/[!?]+$/, "");
  return (
    descriptions.has(word) ||
    codeWords.has(word) ||
    technicalTerm.test(word) ||
    /^[a-z-]{2,}(?:ed|ing|ly|[ai]ble|tion)$/.test(word)
  );
}

/** An identifier or label that names a secret: `newPassword`, `db_pass`, `Enter your password`. */
export function namesSecret(value: string): boolean {
  return (
    /^[\p{L}_ .:/-]+$/u.test(value) && /pass(?:w|phrase|\b)|pwd?\b|secret|token|key\b|credential/i.test(value)
  );
}
