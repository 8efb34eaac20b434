import { parseJson } from "@runlease/contract";
import { useRef, useState } from "preact/hooks";

/** A submitted form's values. A blank field is absent, so that the producer's default holds. */
export function fieldsOf(event: Event) {
  const data = new FormData(event.currentTarget as HTMLFormElement);
  const text = (name: string) => String(data.get(name) ?? "").trim() || undefined;
  return {
    text,
    has: (name: string) => data.has(name),
    json(name: string, label: string): unknown {
      const given = text(name);
      try {
        return given && parseJson(given, { field: name });
      } catch (error) {
        throw new Error(`${label}: ${(error as Error).message}`);
      }
    },
  };
}

export type Fields = ReturnType<typeof fieldsOf>;

export function limitsOf(fields: Fields) {
  const given = ["maxCostUsd", "maxTurns"].filter(fields.text);
  return given.length > 0
    ? Object.fromEntries(given.map((name) => [name, Number(fields.text(name))]))
    : undefined;
}

/** A form's submit handler, with its state. A second submit while one is under way is dropped. */
export function useSubmit(action: (fields: Fields) => Promise<unknown>) {
  const [state, setState] = useState<{ isBusy?: boolean; error?: Error }>({});
  const isUnderWay = useRef(false);
  async function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    const fields = fieldsOf(event);
    setState({ isBusy: true });
    try {
      await action(fields);
      setState({});
    } catch (error) {
      setState({ error: error as Error });
    }
    isUnderWay.current = false;
  }
  return { ...state, onSubmit };
}
