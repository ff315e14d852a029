// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the samples quote shell and CI references.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { redact } from "../../src/core/redact/redact.ts";

/** The made-up secret is between « and ». */
const leaks = [
  "wifi pw is «bluemoon88», ssid is Office",
  "creds for the staging box: admin / «Tr0ub4dor&3»",
  "login: deploy  pass: «Xk29!vmq»",
  "The root password on the NAS got reset to «Winter2026!» yesterday",
  "you can ssh in as pi, password «raspberry»",
  "Here's my API key: «9f8e7d6c5b4a39281706f5e4d3c2b1a0»",
  "here is the token\n\n«Zx81kLmQ02nVb7Rt55aa»",
  "Password:\n«s0meth1ng-Else»",
  "PGPASSWORD=«orange» psql -h db -U app",
  "docker run -e POSTGRES_PASSWORD=«postgres» -p 5432:5432 postgres",
  "kubectl create secret generic db --from-literal=password='«S!B\\*d$zDsb=»'",
  "helm install x --set auth.rootPassword=«correcthorse»,auth.db=app",
  "aws configure set aws_secret_access_key «wJa1rXUtnFEMI/K7MDENG/bPxRfiCY9a8b7c6d5e»",
  "npm config set //registry.example.com/:_authToken «0b1c2d3e-1111-2222-3333-444455556666»",
  "spring.datasource.password=«p@ss w0rd»",
  "jdbc:sqlserver://h:1433;user=sa;password=«{my;Pass1}»;encrypt=true",
  "Server=db;User Id=sa;Pwd=«Abc!2345»;Encrypt=true",
  "DefaultEndpointsProtocol=https;AccountName=x;AccountKey=«Zm9vYmFy0MTIzNDU2Nzg5+MGFiY2RlZg==»;EndpointSuffix=core",
  'requests.get(url, auth=("admin", "«hunter22»"))',
  'smtp.login("me@example.com", "«abcd efgh ijkl mnop»")',
  'conn = psycopg2.connect(host="db", user="app", password="«tiger»")',
  '$pw = ConvertTo-SecureString "«Passw0rd!x»" -AsPlainText -Force',
  "net user bob «Summer#2025» /add",
  "sqlplus scott/«tiger99»@orcl",
  "nmcli dev wifi connect Home password «greenteapot»",
  "wpa-psk «lemonTree42»",
  "  password: «pa#ss,word»  # prod",
  '{"auths":{"r.example.com":{"auth":"«dXNlcjpodW50ZXIyMjIy»"}}}',
  '<add key="SmtpPassword" value="«mailpass»" />',
  '<input type="password" value="«letmein1»">',
  "| admin | password | «Qwerty!234» |",
  'curl -H "PRIVATE-TOKEN: «a1B2c3D4e5F6g7H8»" https://git.example.com',
  "curl -d 'grant_type=password&username=a&password=«monkey»' https://x.example",
  "SENTRY_DSN=https://«0a1b2c3d4e5f60718293a4b5c6d7e8f9»@o1.ingest.example.io/1",
  "redis://:«foo/bar#1»@cache:6379/0",
  "amqp://guest:«p@@ss»@mq.internal",
  "My gmail app password is «abcd efgh ijkl mnop»",
  "The passphrase is «correct horse battery staple»",
  "I set the admin password to «changeme» for now",
  "sudo password is «ubuntu», go ahead",
  "Das Passwort für den Server lautet «Sommer2024»",
  "la contraseña es «mariposa»",
  "le mot de passe est : «soleil123»",
  "пароль от базы: «qwerty123»",
  "数据库密码是«abc123456»，别告诉别人",
  "パスワードは「«sakura2024»」です",
  "the password I use for grafana is «Gr4f@na»",
  "password's «bananas» btw",
  "the secret for the webhook is «8f3kd92mdk20dk»",
  "API key (prod): «Ab12Cd34Ef56Gh78Ij90»",
  'const stripeKey = "«Ab12Cd34Ef56Gh78Ij90Kl»";',
  'private static final String DB_PASS = "«oracle»";',
  "SECRET_KEY = '«django-insecure-(k#2@x!v^9$q)w+e=r_t»'",
  "JWT_SECRET=«supersecret»",
  "my recovery phrase is «apple river stone cloud tiger lamp ocean pencil grape north window salt»",
  "CREATE ROLE app WITH LOGIN ENCRYPTED PASSWORD '«secret»';",
  "the password is «Spring2»",
  "security unlock-keychain -p «macpass1» login.keychain",
  "user admin with password «admin»",
  "Password for 'https://bob@git.example.com': «Hx72kkPq»",
  "DB_PASSWORD=«$ecr3t!»",
  "The new password will be «Pa(ss)w0rd»",
  "password = «Blue.Sky7»",
  "12→  api_key: «abcdefghijklmnopqrstuvwx»",
  "the password is «hunter2»",
  "my db password's «hunter2», thanks",
  "the password for the staging database is «hunter2».",
  "log in with password «swordfish»",
  "I changed the passphrase to '«several plain words»'",
  "use «a8Fk20dLq9Zx» as the API key",
  "the **password** is **«hunter2»**",
  "**Password:** `«swordfish»`",
  "the `password` is `«swordfish»`",
  "비밀번호는 «hunter2»입니다",
  "tool --password «swordfish» --verbose",
  "tool --token=«abc123def» run",
  '["tool", "--password", "«swordfish»"]',
  "mysql -u root -p«swordfish» app",
  "curl -s -u bob:«swordfish» https://example.com",
  "sshpass -p '«sword fish»' ssh -p 22 host",
  "redis-cli -h cache -a «swordfish» ping",
  "docker login -u bob -p «swordfish» example.com",
  'echo "«swordfish»" | sudo -S true',
  "postgres://app:«swordfish»@db/app",
  "https://example.com/a?token=«abc123def»&page=2",
  "https://example.com/a?sv=1&sig=«Zm9vYmFy%2B0123456789»&se=2",
  "app:«swordfish»@tcp(db:3306)/app",
  "Authorization: Basic «Ym9iOnN3b3JkZmlzaA==»",
  "curl -H 'Authorization: Bearer «abc123def456»' example.com",
  "Cookie: sid=«abc123; csrf=def456»",
  "X-Api-Key: «abc123def456»",
  "export DB_PASSWORD=«swordfish»",
  "ENV DB_PASSWORD «swordfish»",
  "db:\n  password: «swordfish»\n  port: 5432",
  "[db]\npassword = «swordfish»",
  "<password>«swordfish»</password>",
  "machine example.com login bob password «swordfish»",
  "CREATE USER bob IDENTIFIED BY '«sword fish»';",
  "- name: DB_PASSWORD\n  value: «swordfish»",
  '{"name": "DB_PASSWORD", "value": "«swordfish»"}',
  '{"password": "«sword\\"fish»", "user": "bob"}',
  '{"body": "{\\"password\\": \\"«swordfish»\\"}"}',
  "The admin password has been changed to «N3wP@ssword».",
  "FYI the vpn password is: «tulip-garden-42»",
  "Our Jenkins password is «correct-horse-battery-staple» and it rotates monthly",
  "remember that my bank PIN is «4821»",
  "the staging db password is «swordfish» so don't share it",
  "The password is «sunshine» for the admin account",
  "My password is «letmein»",
  "Password - «Zebra!2020»",
  "username admin, password «S3cure!»",
  "the API key for the weather service is «d41d8cd98f00b204e9800998ecf8427e»",
  "my token's «tok_9fJ2kLm38Qp»",
  'the deploy key passphrase is "«open sesame»"',
  'Set the password to "«password123»" please',
  "the client secret, which I just rotated, is «Qm93x7Lp02Zt8Vn4»",
  "Passwords: «Alpha#123»",
  "the key is «7Hq2Lm9Xp4Rt8Vw3Zc6Bn1»",
  "new pass is «gr33nhouse»",
  "«Hunter2!» is my password",
  "the password, by the way, is «k1ttyCat»",
  "The password is the following: «Mango_77x»",
  "sign in using «Blu3Sky!» as password",
  "a senha do banco é «abacaxi123»",
  "la password è «gelato2024»",
  "het wachtwoord is «fietsbel9»",
  "мой пароль «qwerty2024»",
  "服务器的密码：«Zx@123456»",
  "管理者パスワードは «tanuki99» です",
  "API密钥为«9a8b7c6d5e4f3a2b»",
  "wget --http-password=«lemon» https://example.com",
  "mysql -h db -uroot -p'«my pass»' app",
  'mysql -u root --password="«it\'s me»"',
  'psql "host=db user=app password=«lemon» dbname=x"',
  "java -Djavax.net.ssl.keyStorePassword=«changeit» -jar a.jar",
  "keytool -list -storepass «changeit»",
  "gpg --batch --passphrase «lemontree» -d f.gpg",
  'curl --user "me@example.com:«ab cd»" https://example.com',
  "git clone https://oauth2:«a1b2c3d4e5»@git.example.com/a.git",
  "mongodb+srv://u:«p%40ss:w/rd?»@c0.example.net/db?retryWrites=true",
  "https://me@example.com:«lemon»@mail.example.com",
  "ftp://bob:«123456»@files.example.com",
  '$env:API_TOKEN = "«abc123xyz789»"',
  'os.environ["DB_PASSWORD"] = "«lemon»"',
  'password = os.getenv("DB_PASSWORD", "«lemon»")',
  "'password' => '«lemon»',",
  "define('DB_PASSWORD', '«lemon»');",
  "      - MYSQL_PASSWORD=«lemon»",
  "DB_PASS: «lemon»",
  "{'api_key': '«abcd1234efgh»'}",
  "{user: 'a', password: '«lemon»'}",
  '{"password": «12345678»}',
  '{"headers":{"Authorization":"Bearer «abcdefghijklmnop»"}}',
  'req.Header.Set("X-Api-Key", "«abcd1234efgh»")',
  "Set-Cookie: session=«a1b2c3d4»; Path=/; HttpOnly",
  "ALTER USER app WITH PASSWORD '«lemon»';",
  "SET PASSWORD FOR 'a'@'%' = '«lemon»';",
  "ansible_become_pass: «lemon»",
  "GITHUB_TOKEN=«abc123»",
  "ADMIN_PASSWORD=«testing»",
  "password: «changed9»",
  "db_password: «sterling»",
  "ENCRYPTION_KEY=«00112233445566778899aabbccddeeff»",
  "DB_PASSWORD=«ab;cd,ef&gh»",
  "tool --password «sterling»",
  "MY_SERVICE_KEY=«abcdef123456»",
  "SECRET=«abc»",
  "password: «secret»",
];

const harmless = [
  "the password is stored in Vault",
  "the token is expired",
  "the secret is to cache",
  "The password is incorrect.",
  "The password is hashed with bcrypt before saving.",
  "the password must be at least 12 characters",
  "Check for weak passwords and password reuse",
  "Monthly pass: $156.00",
  "password: string",
  "password: Optional[str] = None",
  "token = await getToken()",
  "const password = req.body.password;",
  "connect(user=user, password=password)",
  "self.password = password",
  'password = input("Password: ")',
  "max_tokens=4096",
  '"input_tokens": 123456789',
  "PWD=/home/x",
  "TOKEN=$TOKEN",
  "DB_PASSWORD=${DB_PASSWORD}",
  "token: ${{ secrets.GITHUB_TOKEN }}",
  "apiKey: process.env.API_KEY,",
  'api_key = os.environ["API_KEY"]',
  "API_KEY=<your key>",
  "API_KEY=your-key-here",
  "export ANTHROPIC_API_KEY=sk-ant-...",
  "PASSWORD_FILE=/run/secrets/db",
  "Authorization: Bearer $TOKEN",
  "postgres://app:${PASSWORD}@db/app",
  "http://localhost:3000/@scope/name",
  "ssh://git@example.com:22/app.git",
  "mkdir -p src/app",
  "ssh -p 22 host",
  "docker run -p 8080:80 app",
  "mysql -u root -p app",
  "use the --password flag",
  "/etc/passwd: Permission denied",
  "--- PASS: TestSha256Trailer (0.02s)",
  "commit 3f786850e387550fdab836ed7e6dc881de23001b",
  '"key": "550e8400-e29b-41d4-a716-446655440000"',
  '"next_page_token": "Ab12Cd34Ef56Gh78"',
  '"jsonwebtoken": "^9.0.2"',
  "Cache hit on key setup-uv-1-x86_64-linux-0.7.13-f6a1b2c3d4e5f6a7b8",
  "task-a1B2c3D4e5F6g7H8i9J0",
  "fastcgi_pass php:9000;",
  '["password", "email"]',
];

const unmarked = (leak: string) => leak.replace(/[«»]/g, "");
const seeded = { seed: 5, numRuns: 3000 };

describe("redaction", () => {
  it.each(leaks)("removes only the secret from %j", (leak) => {
    expect(redact(unmarked(leak))).toBe(leak.replace(/«.*»/, "[redacted]"));
  });

  it.each(harmless)("spares %j", (text) => {
    expect(redact(text)).toBe(text);
  });

  it("removes the whole of a very long value", () => {
    expect(redact(`API_TOKEN=${"aB3".repeat(50_000)} next`)).toBe("API_TOKEN=[redacted] next");
  });

  const surroundings = fc
    .array(fc.constantFrom(...harmless), { maxLength: 4 })
    .map((lines) => lines.join("\n"));

  it("removes a random secret in any form and surroundings, also once escaped as JSON", () => {
    const forms = [
      "the password is §",
      "my password's §, thanks",
      "use § as the password",
      "密码是§。",
      "DB_PASSWORD=§",
      "password: §",
      'password = "§"',
      '{"client_secret": "§"}',
      "tool --password § run",
      "tool --token=§",
      "mysql -p§ app",
      "curl -u bob:§ example.com",
      "postgres://app:§@db/app",
      "Authorization: Bearer §",
      "<password>§</password>",
    ];
    const secrets = fc.stringMatching(/^[A-Z][a-z]{2}\d[A-Za-z\d!@#%^*_+-]{4,24}\d[a-z]$/);
    fc.assert(
      fc.property(
        secrets,
        fc.constantFrom(...forms),
        surroundings,
        surroundings,
        fc.nat(2),
        (secret, form, before, after, depth) => {
          let text = [before, form.replace("§", secret), after].join("\n");
          for (let level = 0; level < depth; level++) text = JSON.stringify({ text });
          expect(redact(text)).not.toContain(secret.slice(-6));
          expect(redact(text)).not.toContain(secret.slice(0, 6));
        },
      ),
      seeded,
    );
  });

  it("leaves any mix of harmless lines unchanged", () => {
    fc.assert(
      fc.property(surroundings, (text) => redact(text) === text),
      seeded,
    );
  });

  it("changes nothing the second time", () => {
    const pieces = [...leaks, ...harmless].map(unmarked).flatMap((text) => [text, ...text.split(/\b/)]);
    const texts = fc
      .array(fc.constantFrom(...pieces, "[redacted]"), { maxLength: 30, size: "max" })
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(texts, (text) => redact(redact(text)) === redact(text)),
      { ...seeded, numRuns: 10_000 },
    );
  });

  it.each([
    "a",
    " ",
    "\\",
    '"',
    "password",
    "password ",
    "password=",
    "password=$",
    'password="',
    "password=“",
    "password is ",
    "password for a ",
    "token: a.",
    "use a as the key ",
    "<password>",
    "密码",
    "a://a:",
    "://a:b@",
    "sk-",
    "eyJ-",
    "eyJ",
    "curl ",
    "mysql -p",
    "sshpass ",
    "echo a | sudo -S ",
    "Cookie: a=$;",
    "Bearer ",
    "PRIVATE KEY----- ",
    "-----END PRIVATE KEY-----",
    "?key=",
    "?key=$",
    "sk-xxxxxxxxxxxxA1234567",
  ])("takes linear time on a long run of %j", (unit) => {
    const before = process.cpuUsage();
    for (const lead of ["", 'password="']) redact(lead + unit.repeat(250_000 / unit.length));
    // Quadratic work on this much text takes far longer.
    expect(process.cpuUsage(before).user / 1000).toBeLessThan(4000);
  });
});
