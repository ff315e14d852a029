import { isDescription, isHarmless } from "./judge.ts";
import type { Rule } from "./prefilter.ts";
import { matchAt, type Span, scan, wordStart } from "./span.ts";
import { readValue, spanOf, valueBetween } from "./values.ts";

interface Program {
  readonly names: readonly string[];
  /** Matches the arguments up to where the secret starts. */
  readonly flag: RegExp;
  /** What precedes the secret within its argument, such as `user:`. */
  readonly user?: RegExp | undefined;
  /** What follows it. */
  readonly stop?: RegExp;
}

/** Short flags mean a password only to certain programs. Long ones are found by name. */
const programs: readonly Program[] = [
  {
    names: [
      "mysql",
      "mariadb",
      "7z",
      "unrar",
      "7za",
      "7zz",
      "mariadb-dump",
      "mysqldump",
      "mysqladmin",
      "mysqlimport",
      "mysqlcheck",
      "mysqlsh",
    ],
    flag: / -p(?=\S)(?!\d+:\d)/,
  },
  { names: ["sshpass"], flag: /^(?: -[ev])? +-p */ },
  { names: ["redis-cli", "valkey-cli"], flag: / (?:-a|AUTH|auth) +/ },
  {
    names: [
      "docker login",
      "podman login",
      "registry login",
      "oras login",
      "skopeo login",
      "az login",
      "oc login",
      "cf login",
    ],
    flag: /\s-p[ =]*/,
  },
  {
    names: [
      "mongo",
      "cqlsh",
      "cypher-shell",
      "mongosh",
      "mongodump",
      "mongorestore",
      "mongoexport",
      "mongoimport",
    ],
    flag: /\s-p +(?!\d+:\d)/,
  },
  { names: ["sqlcmd", "mosquitto_pub", "ipmitool", "unzip", "zip", "mosquitto_sub"], flag: /\s-P */ },
  { names: ["unlock-keychain", "create-keychain", "twine"], flag: /\s-p +/ },
  { names: ["add-generic-password", "add-internet-password"], flag: /\s-w +/ },
  { names: ["nmcli"], flag: / password +/ },
  { names: ["ConvertTo-SecureString"], flag: /^ (?:-String )?/ },
  { names: ["net user"], flag: /^ \S{1,80} (?=\S{0,80}[\d!@#])(?!\/)/ },
  { names: ["sqlplus"], flag: /^(?: -\w)? \w{1,80}\//, stop: /@[^@]*$/ },

  { names: ["ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"], flag: /\s-w +/ },
  { names: ["ssh-keygen"], flag: /\s-[NP] +/ },
  { names: ["openssl"], flag: /\spass:|\s-k +/ },
  {
    names: ["htpasswd"],
    flag: /^ -\w{0,4}(?:n\w?b|b\w?n)\w{0,4} \S{1,80} |^ -\w{0,4}b\w{0,4} \S{1,200} \S{1,80} /,
  },
  { names: ["vault login"], flag: /^ (?=\S{0,40}[\d.])(?!\S{0,20}=)/ },
  { names: ["rabbitmqctl"], flag: / (?:add_user|change_password) \S{1,80} / },
  { names: ["secret set"], flag: /\s(?:-b|--body)[ =]/ },
  { names: ["curl"], flag: /\s(?:-[A-Za-z]{0,4}[uU] *|--(?:proxy-)?user[ =])/, user: /^[^:]*:/ },
  { names: ["curl"], flag: /\s-b +/, user: /^[^=]*=/ },
  { names: ["smbclient"], flag: /\s-U */, user: /^[^%]*%/ },
  { names: ["IDENTIFIED", "identified"], flag: /^ (?:with \w{1,40} )?by (?=\\?['"])/i },
  { names: ["IDENTIFIED"], flag: /^ BY (?!PASSWORD|RANDOM)/ },
];

const startsWord = new RegExp(wordStart, "y");
const maxCommandChars = 2000;
const maxLeadChars = 200;
const endOfCommand = /(?<!\\\r?)\n| && | \|\|? |; /;

const echoed = /\b(?:echo|printf) (?:-n |['"]%s['"] )?(?=(?:\S+|"[^"]*"|'[^']*') ?\|[^|\n]*$)/;

export const commandArguments: Rule = {
  cues: programs.flatMap(({ names }) => names.map((name) => `${name} `)),
  find: findInCommands,
};

/** A password echoed to the program that asks for it. */
export const pipedPasswords: Rule = {
  cues: ["sudo -S", "chpasswd", "passwd --stdin", "--password-stdin", "--with-token"],
  find: findPiped,
};

function findInCommands(text: string, cues: readonly Span[]): Span[] {
  const searchedTo = new Map<Program, number>();
  const spans: Span[] = [];
  for (const { start, end } of cues) {
    if (!matchAt(startsWord, text, start)) continue;
    const from = end - 1;
    const name = text.slice(start, from);
    for (const program of programs) {
      if (!program.names.includes(name) || from < (searchedTo.get(program) ?? 0)) continue;
      const isAnchored = program.flag.source.startsWith("^");
      const window = text.slice(from, from + (isAnchored ? maxLeadChars : maxCommandChars));
      const command = window.slice(0, endOfCommand.exec(window)?.index);
      const flag = program.flag.exec(command);
      const position = from + (flag ? flag.index + flag[0].length : command.length);
      // A flag that may stand anywhere has now been looked for on behalf of the program's later mentions too.
      if (!isAnchored) searchedTo.set(program, Math.min(position, from + maxCommandChars / 2));
      const span = flag && argumentAt(text, position, program);
      if (span) spans.push(span);
    }
  }
  return spans;
}

function findPiped(text: string, cues: readonly Span[]): Span[] {
  return scan(cues, (start, end) => {
    const from = Math.max(0, start - 300);
    const echo = echoed.exec(text.slice(from, start));
    const user = text.endsWith("chpasswd", end) ? /^[^:]*:/ : undefined;
    return echo ? argumentAt(text, from + echo.index + echo[0].length, { user }) : undefined;
  });
}

function argumentAt(
  text: string,
  position: number,
  { user, stop }: Pick<Program, "user" | "stop">,
): Span | undefined {
  const argument = readValue(text, position, stop);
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
