import { isHarmless, looksRandom } from "./judge.ts";
import type { Rule } from "./prefilter.ts";
import { matchAt, type Span, scan } from "./span.ts";

const parameters =
  "sig signature x-amz-signature x-goog-signature code key jwt sid session sessionid session_id";

/** People leave `@`, `/`, `#` and `?` unescaped in passwords, so this runs to the authority's last `@`. */
const password =
  /[^\s:/"'`<>[]{0,100}:(?!\d{1,5}(?:[/?#,;]|\\\/))((?:(?!:\/\/)[^\s"`]){1,1500}?)@(?=[\w[${<%/])(?![^\s/?"'`,;]{0,100}@)/dy;
/** No `@` belongs in the path of a database or broker, so there the last one of the whole address ends the password. */
const servicePassword =
  /(?<=(?:postgres(?:ql)?|pgsql|mysqlx?|mariadb|mssql|sqlserver|oracle|db2|cockroachdb|redshift|snowflake|clickhouse|cassandra|couchbase|mongodb|neo4j|bolt|rediss?|valkeys?|amqps?|mqtts?|stomp|nats|kafka|pulsar)(?:\+\w{1,20})?:\\?\/\\?\/)[^\s:/"'`<>[]{0,100}:(?!\d{1,5}(?:[/?#,;]|\\\/))((?:(?!:\/\/|'[,;:)\]}])[^\s"`]){1,1500})@(?=[\w[${<%/])/diy;
const tokenAsUser = /([\w.~%+=-]{16,400})(?::(?:x-oauth-basic)?)?@/dy;
const webhook =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|(?:\w{1,8}\.)?discord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks|hooks\.zapier\.com\/hooks\/catch|[\w-]{1,60}\.webhook\.office\.com\/webhookb2)\/([\w/@-]{12,})/dy;
const parameter = /([\w%+/=.~-]{16,})/dy;
/** Go's MySQL driver writes `user:password@tcp(host)`, with no scheme. */
const beforeAddress = /(?<=\w:([^\s:"'`]{1,100}))/dy;

/** Passwords, webhook paths and signatures in URLs. Parameters such as `token` are found by name. */
export const urls: Rule = {
  cues: [
    "://",
    ":\\/\\/",
    "@tcp(",
    ...parameters.split(" ").flatMap((name) => [`?${name}=`, `&${name}=`, `;${name}=`]),
  ],
  ignoreCase: true,
  find: findInUrls,
};

function findInUrls(text: string, cues: readonly Span[]): Span[] {
  const capture = (pattern: RegExp, position: number, isSecret = (_value: string) => true) => {
    const range = matchAt(pattern, text, position)?.indices?.[1];
    if (!range) return undefined;
    const [start, end] = range;
    const value = text.slice(start, Math.min(end, start + 160));
    return isSecret(value) && !isHarmless(value) ? { start, end } : undefined;
  };
  return scan(cues, (start, end) => {
    if (text[start] === "@") return capture(beforeAddress, start);
    if (text[start] !== ":") return capture(parameter, end);
    return (
      capture(tokenAsUser, end, looksRandom) ??
      capture(servicePassword, end) ??
      capture(password, end) ??
      capture(webhook, end)
    );
  });
}
