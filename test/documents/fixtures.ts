import { createHash } from "node:crypto";
import { crc32, deflateRawSync } from "node:zlib";

/** A PDF with a page for each list of paragraphs, whose lines are parted by newlines. */
export function pdf(pages, { title = "", encrypted = false } = {}) {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${6 + index * 2} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    `<</Title(${title})>>`,
    `<</Filter/Standard/V 1/R 2/P -4/O<${hash("owner")}>/U<${hash("user")}>>>`,
    ...pages.flatMap((paragraphs, index) => {
      const lines = paragraphs.map((text) => text.replace(/.+/g, "($&) Tj T*")).join(" T* ");
      const stream = `BT /F 10 Tf 12 TL 50 750 Td ${lines} ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${7 + index * 2} 0 R>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const lock = encrypted ? "/Encrypt 5 0 R/ID[<01><01>]" : "";
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R/Info 4 0 R${lock}>>`;
  return Buffer.from(`${file}${table}${trailer}\nstartxref\n${file.length}\n%%EOF\n`, "latin1");
}

function hash(text) {
  return createHash("sha256").update(text).digest("hex");
}

const paragraph = (text, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

export const word = {
  paragraph,
  heading: (level, text) => paragraph(text, `<w:pStyle w:val="Heading${level}"/>`),
  bullet: (text) => paragraph(text, '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'),
  table: (...rows) =>
    `<w:tbl>${rows.map((row) => `<w:tr>${row.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr>`).join("")}</w:tbl>`,
};

export function docx(...blocks) {
  const namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  return zip({
    "word/document.xml": `<w:document ${namespace}><w:body>${blocks.join("")}</w:body></w:document>`,
    "word/numbering.xml": `<w:numbering ${namespace}><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">
      <w:numFmt w:val="bullet"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
  });
}

export function zip(files) {
  const entries = [];
  const directory = [];
  let offset = 0;
  for (const [name, content] of Object.entries(files)) {
    const data = deflateRawSync(content, { level: 1 });
    const facts = [
      short(20, 0, 8, 0, 33),
      long(crc32(content), data.length, Buffer.byteLength(content)),
      short(name.length, 0),
    ];
    const entry = Buffer.concat([long(0x04034b50), ...facts, Buffer.from(name), data]);
    directory.push(long(0x02014b50), short(20), ...facts, short(0, 0, 0), long(0, offset), Buffer.from(name));
    entries.push(entry);
    offset += entry.length;
  }
  const listing = Buffer.concat(directory);
  const end = [
    long(0x06054b50),
    short(0, 0, entries.length, entries.length),
    long(listing.length, offset),
    short(0),
  ];
  return Buffer.concat([...entries, listing, ...end]);
}

const short = (...numbers) => Buffer.from(Uint16Array.from(numbers).buffer);
const long = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);

/** Sentences about a topic, of about this length. */
export function prose(topic, chars) {
  const sentence = `This says something about ${topic}. `;
  return sentence.repeat(Math.ceil(chars / sentence.length)).trim();
}
