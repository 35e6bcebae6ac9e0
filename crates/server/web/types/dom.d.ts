type Child = Node | string | number | false | null | undefined | Child[];

type Listeners = {
  [Name in keyof HTMLElementEventMap as `on${Name}`]?: (
    event: HTMLElementEventMap[Name],
  ) => unknown;
};

/** Attributes, listeners and styles. A string stands for the class alone. */
type Props = string | (Listeners & { style?: Record<string, string>; [name: string]: unknown });

/** Draws what a route shows. `signal` ends when the person leaves it. */
type View = (parts: string[], signal: AbortSignal) => Child | Promise<Child>;
