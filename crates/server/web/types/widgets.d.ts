type WidgetData = Rows & { sql: string };
type Card = { title: string; text: string };
type ChartKind = "bar" | "line" | "area" | "pie";

type Widget =
  | { type: "chart"; kind: ChartKind; title: string; data: WidgetData }
  | { type: "table"; title: string; data: WidgetData }
  | { type: "figures"; figures: { label: string; value: Cell; sql: string }[] }
  | ({ type: "card" } & Card)
  | { type: "comparison"; title: string; sides: Card[] }
  | { type: "tabs"; tabs: { title: string; widget: Widget }[] }
  | { type: "inert"; text: string };
