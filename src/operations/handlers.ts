import type { OperationName } from "../contract/operations.ts";
import { context } from "./context.ts";
import { doctor } from "./doctor.ts";
import { exportPage } from "./export.ts";
import { forget } from "./forget.ts";
import { improve } from "./improve.ts";
import { index } from "./index-transcripts.ts";
import { recall } from "./recall.ts";
import { record } from "./record.ts";
import { remember } from "./remember.ts";
import type { Handler } from "./services.ts";
import { sessions, show } from "./sessions.ts";
import { status } from "./status.ts";
import { tool } from "./tool.ts";

export const handlers: { [Name in OperationName]: Handler<Name> } = {
  context,
  doctor,
  export: exportPage,
  forget,
  improve,
  index,
  recall,
  record,
  remember,
  sessions,
  show,
  status,
  tool,
};
