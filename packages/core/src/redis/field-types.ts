/** The type of a hash's field, a script's argument or its reply. `Value` exists only for the type checker. */
export interface FieldType<Value> {
  /** Lua keeps such a field of a hash as a string, and reads any other as a number. */
  isText?: boolean;
  /** The properties inside it that Lua reads by name. */
  reads?: string[];
  value?: Value;
}

type Optional<Value> = FieldType<Value> & { isOptional: true };

export type Fields = Record<string, FieldType<unknown>>;
type ValueOf<Type> = Type extends FieldType<infer Value> ? Value : never;

/** The object that a table of fields describes. */
export type Shape<Table extends Fields> = {
  [Name in keyof Table as Table[Name] extends Optional<unknown> ? never : Name]: ValueOf<Table[Name]>;
} & {
  [Name in keyof Table as Table[Name] extends Optional<unknown> ? Name : never]?: ValueOf<Table[Name]>;
};

type NameIn<Value> = Value extends readonly (infer Item)[]
  ? NameIn<Item>
  : Value extends object
    ? { [Name in keyof Value & string]-?: Name | NameIn<Value[Name]> }[keyof Value & string]
    : never;

/** The type checker holds `reads` to the type, at any depth, and a test holds the Lua to `reads`. */
export const shaped = <Value>(...reads: NameIn<Value>[]): FieldType<Value> => ({ reads });
export const textOf = <Value extends string>(): FieldType<Value> => ({ isText: true });
export const listOf = <Value>({ reads }: FieldType<Value>): FieldType<Value[]> => ({ reads });
export const optional = <Value>(type: FieldType<Value>): Optional<Value> => ({ ...type, isOptional: true });

export const TEXT = textOf<string>();
export const NUMBER = shaped<number>();
export const BOOLEAN = shaped<boolean>();
/** A hash has no booleans: the field is 1, or absent. */
export const FLAG = optional(shaped<1>());
/** What `Content.add` returns. */
export const CONTENT_INDEX = shaped<number>();
