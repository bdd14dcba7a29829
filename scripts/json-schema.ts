// A JSON Schema of a type that is plain data, from the compiler's own view of it.
import path from 'node:path';
import ts from 'typescript';

type Schema = Record<string, unknown>;

const SCALARS = [
  [ts.TypeFlags.String | ts.TypeFlags.TemplateLiteral, 'string'],
  [ts.TypeFlags.Number, 'number'],
  [ts.TypeFlags.Null, 'null'],
] as const;

const byText = (a: unknown, b: unknown) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);

function exported(root: string, file: string, name: string) {
  const config: unknown = ts.readConfigFile(path.join(root, 'tsconfig.json'), ts.sys.readFile).config;
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const program = ts.createProgram([path.join(root, file)], {
    ...options,
    lib: ['lib.es2023.d.ts'],
    types: [],
  });
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(path.join(root, file));
  const parent = source && checker.getSymbolAtLocation(source);
  const symbol = parent && checker.tryGetMemberInModuleExports(name, parent);
  if (!symbol) throw new Error(`${file} exports no ${name}.`);
  return { checker, type: checker.getDeclaredTypeOfSymbol(symbol) };
}

/** Interfaces go into `$defs`. Objects are open to more fields. Throws at anything that JSON cannot hold. */
export function jsonSchemaOf(root: string, file: string, name: string): Schema {
  const { checker, type: whole } = exported(root, file, name);
  const interfaces = new Map<string, ts.Type>();
  const defs = new Map<string, Schema>();

  function literalOf(type: ts.Type): unknown {
    if (type.isStringLiteral() || type.isNumberLiteral()) return type.value;
    return type.flags & ts.TypeFlags.BooleanLiteral ? checker.typeToString(type) === 'true' : undefined;
  }

  function schemaOf(type: ts.Type): Schema {
    const members = (type.isUnion() ? type.types : [type]).filter(
      ({ flags }) => !(flags & ts.TypeFlags.Undefined),
    );
    const options = members.filter((member) => literalOf(member) === undefined).map(memberOf);
    for (const name of ['string', 'number', 'boolean']) {
      const values = members.map(literalOf).filter((value) => typeof value === name);
      // Beside a pattern, the literals are only some of the values.
      if (options.some((option) => option.type === name)) continue;
      if (name === 'boolean' && values.length === 2) options.push({ type: name });
      else if (values.length > 0) options.push({ type: name, enum: values.sort(byText) });
    }
    return options.length > 1 ? { anyOf: options.sort(byText) } : (options[0] ?? { not: {} });
  }

  function memberOf(type: ts.Type): Schema {
    const scalar = SCALARS.find(([flag]) => type.flags & flag);
    if (scalar) return { type: scalar[1] };
    if (checker.isArrayType(type) || checker.isTupleType(type)) {
      const items = checker.getTypeArguments(type as ts.TypeReference).map(schemaOf);
      return checker.isArrayType(type)
        ? { type: 'array', items: items[0] }
        : { type: 'array', prefixItems: items, minItems: items.length, maxItems: items.length };
    }
    if (
      !(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) ||
      type.getCallSignatures().length > 0
    )
      throw new Error(`JSON cannot hold ${checker.typeToString(type)}.`);
    if (!type.isClassOrInterface()) return objectOf(type);
    const { name } = type.symbol;
    if (!interfaces.has(name)) {
      interfaces.set(name, type);
      defs.set(name, objectOf(type));
    } else if (interfaces.get(name) !== type) throw new Error(`Two interfaces are called ${name}.`);
    return { $ref: `#/$defs/${name}` };
  }

  function objectOf(type: ts.Type): Schema {
    const fields = type.getProperties();
    const rest = type.getStringIndexType();
    return {
      type: 'object',
      properties: Object.fromEntries(
        fields.map((field) => [field.name, schemaOf(checker.getTypeOfSymbol(field))]),
      ),
      required: fields.flatMap((field) => (field.flags & ts.SymbolFlags.Optional ? [] : field.name)),
      ...(rest && { additionalProperties: schemaOf(rest) }),
    };
  }

  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: name,
    ...objectOf(whole),
    $defs: Object.fromEntries([...defs].sort(([a], [b]) => byText(a, b))),
  };
}
