import { isDescription, isHarmless } from "./judge.ts";
import { matchAt, type Span, scan, wordStart } from "./span.ts";
import { readValue, spanOf, valueBetween } from "./values.ts";

interface Program {
  readonly name: RegExp;
  /** Matches the arguments up to where the secret starts. */
  readonly flag: RegExp;
  /** What precedes the secret within its argument, such as `user:`. */
  readonly user?: RegExp;
}

/** Short flags mean a password only to certain programs. Long ones are found by name. */
const programs: readonly Program[] = [
  {
    name: /mysql(?:dump|admin|import|check|sh)?|mariadb(?:-dump)?|7z[az]?|unrar/,
    flag: / -p(?=\S)(?!\d+:\d)/,
  },
  { name: /sshpass/, flag: /^(?: -[ev])? +-p */ },
  { name: /redis-cli|valkey-cli/, flag: / (?:-a|AUTH|auth) +/ },
  { name: /(?:docker|podman|registry|oras|skopeo|az|oc|cf) login/, flag: /\s-p[ =]*/ },
  { name: /mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell/, flag: /\s-p +(?!\d+:\d)/ },
  { name: /sqlcmd|mosquitto_[ps]ub|ipmitool|unzip|zip/, flag: /\s-P */ },
  { name: /twine/, flag: /\s-p +/ },
  { name: /ldap(?:search|add|modify|delete|whoami)/, flag: /\s-w +/ },
  { name: /ssh-keygen/, flag: /\s-[NP] +/ },
  { name: /openssl/, flag: /\spass:|\s-k +/ },
  {
    name: /htpasswd/,
    flag: /^ -\w{0,4}(?:n\w?b|b\w?n)\w{0,4} \S{1,80} |^ -\w{0,4}b\w{0,4} \S{1,200} \S{1,80} /,
  },
  { name: /vault login/, flag: /^ (?=\S{0,40}[\d.])(?!\S{0,20}=)/ },
  { name: /rabbitmqctl/, flag: / (?:add_user|change_password) \S{1,80} / },
  { name: /secret set/, flag: /\s(?:-b|--body)[ =]/ },
  { name: /curl/, flag: /\s(?:-[A-Za-z]{0,4}[uU] *|--(?:proxy-)?user[ =])/, user: /^[^:]*:/ },
  { name: /curl/, flag: /\s-b +/, user: /^[^=]*=/ },
  { name: /smbclient/, flag: /\s-U */, user: /^[^%]*%/ },
  { name: /IDENTIFIED|identified/, flag: /^ (?:with \w{1,40} )?by (?=\\?['"])/i },
  { name: /IDENTIFIED/, flag: /^ BY (?!PASSWORD|RANDOM)/ },
];

const anyProgram = new RegExp(`(?:${programs.map(({ name }) => name.source).join("|")})(?= )`, "g");
const startsWord = new RegExp(wordStart, "y");
const maxCommandChars = 2000;
const endOfCommand = /(?<!\\\r?)\n| && | \|\|? |; /;

/** A password piped to the program that asks for it. */
const pipe =
  /\| ?(?:sudo -S|(?:sudo )?chpasswd|passwd --stdin|[^\n|]{0,120}--(?:password-stdin|with-token))/g;
const echoed = /\b(?:echo|printf) (?:-n |['"]%s['"] )?(?=(?:\S+|"[^"]*"|'[^']*') ?$)/;

export function findInCommands(text: string): Span[] {
  const searchedTo = new Map<Program, number>();
  const spans: Span[] = [];
  for (const { 0: word, index } of text.matchAll(anyProgram)) {
    if (!matchAt(startsWord, text, index)) continue;
    const from = index + word.length;
    for (const program of programs) {
      if (from < (searchedTo.get(program) ?? 0) || program.name.exec(word)?.[0] !== word) continue;
      const window = text.slice(from, from + maxCommandChars);
      const command = window.slice(0, endOfCommand.exec(window)?.index);
      const flag = program.flag.exec(command);
      const position = from + (flag ? flag.index + flag[0].length : command.length - maxCommandChars / 2);
      searchedTo.set(program, position);
      const span = flag && argumentAt(text, position, program.user);
      if (span) spans.push(span);
    }
  }
  return /sudo -S|chpasswd|-stdin|--with-token/.test(text) ? spans.concat(findPiped(text)) : spans;
}

function findPiped(text: string): Span[] {
  return scan(text, pipe, (start, end) => {
    const from = Math.max(0, start - 300);
    const echo = echoed.exec(text.slice(from, start));
    const user = text.endsWith("chpasswd", end) ? /^[^:]*:/ : undefined;
    return echo ? argumentAt(text, from + echo.index + echo[0].length, user) : undefined;
  });
}

function argumentAt(text: string, position: number, user?: RegExp): Span | undefined {
  const argument = readValue(text, position);
  if (!argument || (!argument.quoted && argument.text.startsWith("-"))) return undefined;
  const skipped = user ? user.exec(argument.text)?.[0].length : 0;
  if (skipped === undefined) return undefined;
  const { start, end } = spanOf(text, argument);
  const value = valueBetween(text, start + skipped, end, argument.quoted);
  if (!value || isHarmless(value.text)) return undefined;
  // "Pass docker login -p the token" is talk about a flag.
  return !argument.quoted &&
    !user &&
    text[position - 1] === " " &&
    value.text.length <= 4 &&
    isDescription(value.text)
    ? undefined
    : value;
}
