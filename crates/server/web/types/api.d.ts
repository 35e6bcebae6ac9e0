// What the app reads of the API. /openapi.json has the whole.

type Page<Item> = { items: Item[]; total: number };
type Used = { meter: string; used: number; cap: number | null };
type Account = {
  id: string;
  tenant: string;
  name: string;
  email: string;
  operator: boolean;
  suspended: boolean;
  plan: string | null;
  usage: Used[];
};
type ApiToken = {
  id: string;
  name: string;
  scopes: string[];
  created_at: string;
  expires_at: string | null;
};
type Invitation = {
  id: string;
  tenant: string;
  email: string | null;
  operator: boolean;
  expires_at: string;
};
type Named = { id: string; name: string };
type Plan = { name: string } & Record<"questions" | "uploads" | "images" | "tokens", number | null>;
type Stage = "read_only" | "drafts" | "notes";
type Abilities = {
  model: string | null;
  model_is_local: boolean;
  providers: { name: string; title: string }[];
  stage: Stage;
  tools: { name: string; on: boolean }[];
  largest_file_mb: number;
  policy_version: string;
  version: string;
  web: boolean;
};
type ModelChoice = { name: string; url: string | null; window: number | null };
type Controls = {
  model: ModelChoice | null;
  stage: Stage;
  tools_off: string[];
  screen: boolean | null;
  keep_prompts_days: number;
};
type ControlsVersion = {
  number: number;
  changed_by: string | null;
  changed_at: string | null;
  controls: Controls;
  has_model_key: boolean;
  policy_version: string | null;
};
type AuditEvent = {
  id: string;
  at: string;
  request: string;
  user: string | null;
  kind: string;
  policy: string;
  detail: Record<string, unknown>;
};

type Role = "reader" | "editor" | "owner";
type Collection = {
  id: string;
  name: string;
  kind: string;
  role: Role;
  local_model_only: boolean;
  files: number;
  shared: boolean;
};
type Member = { user: string; name: string; email: string | null; role: Role };
type Standing = "clean" | "quarantined" | "unchecked" | "released";
type Notice = { source: string | null; kind: string; detail: string };
type Conventions = { date_order: string | null; decimal_mark: string | null };
type Source = {
  id: string;
  collection: string;
  source: string;
  revision_id: string;
  revision: number;
  origin: string;
  parser_version: number;
  policy_version: string;
  tables: number;
  conventions: Conventions;
  hidden: number;
  format: string;
  bytes: number;
  pages: number | null;
  added_at: string;
  content_hash: string;
  standing: Standing;
  released_by: string | null;
  released_at: string | null;
  notices: Notice[];
};
type Upload = {
  id: string;
  stage: "queued" | "reading" | "indexing" | "ready" | "failed";
  cause: string | null;
  source: string | null;
};
type InboxItem = { topic: "held" | "tables"; source: Source; notices: Notice[] };
type Excerpt = { text: string; reason: string; place: string | null };
type ReleasePreview = { hidden: Excerpt[]; admitted: Excerpt[]; left_out: Excerpt[] };
type Memory = { id: string; text: string; created_at: string };

type ByteRange = { start: number; end: number };
type Mark = { range: ByteRange; reason: string; quarantines: boolean };
type MarkedText = { text: string; marks: Mark[] };
type Piece = {
  kind:
    | "paragraph"
    | "heading"
    | "list_item"
    | "code"
    | "aside"
    | "caption"
    | "row"
    | "hidden"
    | "property";
  level: number;
  page: number | null;
  place: string | null;
  label: string | null;
  texts: MarkedText[];
};
type Content = Page<Piece> & { stops: number[] };
type Box = { left: number; top: number; right: number; bottom: number };
type Whereabouts = { offset: number; page: number | null; boxes: Box[] };

type Cell = string | number | null;
type Rows = { columns: string[]; rows: Cell[][]; total_rows: number };
type QueryResult = Rows & { sql: string; sources: string[]; notices: Notice[] };
type Column = {
  name: string;
  type: string;
  unit: string | null;
  added: boolean;
  empty: number;
  distinct: number;
  min: Cell;
  max: Cell;
};
type TableSummary = {
  name: string;
  sources: string[];
  rows: number;
  columns: Column[];
  notices: Notice[];
};

type Chat = { id: string; title: string; attachments: string; updated_at: string };
type Citation = {
  source: string;
  page: number | null;
  place: string | null;
  quote: string;
  heading: string | null;
  header: string | null;
  standing: Standing;
  from_image: boolean;
  revision: string;
  spot: unknown;
  range: ByteRange;
};
type Figure = { value: string; sql: string; sources: string[] };
type Sent = { kind: "query"; to: string; words: string } | { kind: "fetch"; url: string };
type WebReport = {
  sent: Sent[];
  pages: { url: string; fetched_at: string }[];
  held_back: { kind: string; words: string }[];
};
type NoteAction = { kind: "note"; title: string; body: string; corrected: number };
type NoteReview = {
  state: "prepared" | "awaiting_review" | "committed" | "rejected" | "uncertain";
  saved_as: string | null;
  notebook: Collection | null;
  readers: Member[];
  sources: { source: string; revision_id: string; revision: number; cited: boolean }[];
  changes: {
    code: string;
    detail: string;
    source: string | null;
    diff: { added: boolean; text: string }[];
  }[];
};
type Approval = {
  id: string;
  fingerprint: string;
  expires_at: string;
  status: "pending" | "approved" | "denied" | "used" | "lapsed";
  acting: { name: string };
  action: { kind: "web_query"; words: string } | NoteAction | null;
  note: NoteReview | null;
};
type Note = {
  id: string;
  notebook: string;
  state: string;
  title: string;
  file: string | null;
  author: string | null;
  saved_at: string;
  source: string | null;
  body?: string | null;
};
type Answer = {
  message?: string | null;
  answer: string;
  abstained: boolean;
  kind: "quoted" | "written" | "unchecked";
  citations: Citation[];
  figures: Figure[];
  notices: Notice[];
  lead?: string | null;
  pictures?: { png: string; code: string }[];
  results?: QueryResult[];
  widgets?: Widget[];
  web?: WebReport;
  pending?: Named[];
};
type Message = { id: string; question: string; answer: Answer | null };
type AnswerOptions = {
  depth: string;
  audience: string;
  length: string;
  quotes_only: boolean;
  challenge: boolean;
  whole: boolean;
};

/** All of a request for an answer but its words and its history. */
type Terms = {
  collections: string[];
  sources: string[];
  admit: string[];
  options: AnswerOptions;
  web?: { allowed?: string[]; approved?: string };
  save_to?: string;
};

type AnswerEvent =
  | {
      name: "progress";
      data: { task: "reading" | "downloading" | "embedding"; done: number; total: number };
    }
  | { name: "step"; data: { part: string; doing: string } }
  | { name: "text"; data: { text: string; citations: Citation[] } }
  | { name: "answer"; data: Answer }
  | { name: "error"; data: { error: Problem } };
type Problem = { code: string; message: string; request_id?: string };

type Trace = {
  sources: { source: string; revision: string; number: number }[];
  steps: TraceStep[];
};
type TraceStep =
  | {
      step: "call";
      part: string;
      role: string;
      model: string;
      instructions: string;
      tools: string[];
      sent: string;
      revisions: string[];
      reply: string;
      tokens: { input: number; output: number };
      error: string | null;
    }
  | {
      step: "proposal";
      part: string;
      tool: string | null;
      name: string;
      arguments: string;
      refusal: unknown;
    }
  | { step: "sentence"; text: string; fault: string; replaced: boolean };
