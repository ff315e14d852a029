import { getDocumentProxy } from "unpdf";
import { readLimits, unreadable } from "./limits.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** A drop between lines of more than this many times the type's height starts a paragraph. */
const paragraphGap = 1.7;

/** The text of each page, with form feeds between pages. */
export async function readPdf(bytes: Buffer): Promise<{ title?: string; text: string }> {
  // PDF.js writes its warnings to standard output unless it is silenced.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    if (error.name === "PasswordException") throw unreadable("it is encrypted");
    throw error.name === "InvalidPDFException" ? unreadable("it is not a valid PDF") : error;
  });
  try {
    if (pdf.numPages > readLimits.pages) throw unreadable(`it has more than ${readLimits.pages} pages`);
    const pages: string[] = [];
    for (let number = 1; number <= pdf.numPages; number++) pages.push(await pageText(pdf, number));
    if (!pages.some(Boolean)) throw unreadable("it has no text; a scan needs OCR first");
    const { Title } = (await pdf.getMetadata()).info as { Title?: unknown };
    const title = typeof Title === "string" && !/^untitled$/i.test(Title) ? Title : undefined;
    return { title, text: pages.join("\n\f") };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function pageText(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  let text = "";
  let lastY: number | undefined;
  let lineEnded = false;
  for (const item of (await page.getTextContent()).items) {
    if (!("str" in item)) continue;
    if (item.str.trim()) {
      const y: number = item.transform[5];
      if (lineEnded) text += Math.abs((lastY ?? y) - y) > item.height * paragraphGap ? "\n\n" : "\n";
      lastY = y;
      lineEnded = false;
    }
    text += item.str;
    lineEnded ||= item.hasEOL;
  }
  page.cleanup();
  return text.replaceAll("\f", " ").trim();
}
