// A filter as conditions that can be added and taken away one at a time. Values of one field are
// alternatives; all else must hold together.

import { ApiError, parseExactly } from "./api.js";

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const isObject = (value) => JSON.stringify(value).startsWith("{");
export const isScalar = (value) => !/^[[{]/.test(JSON.stringify(value));

export function parseFilter(text) {
  try {
    const filter = parseExactly(text || "{}");
    if (isObject(filter)) return filter;
  } catch {
    // The parser's own words would not help.
  }
  const detail = 'A filter is a JSON object, such as {"team": "infra"}';
  throw new ApiError({ status: 422, code: "invalid_filter", detail });
}

export const isEmpty = (filter) => !Object.keys(filter).length;
export const filterText = (filter) => (isEmpty(filter) ? "" : JSON.stringify(filter));

/** `[field, operator, value]` for each. What is nested is one condition, with no operator. */
export function conditionsOf(filter) {
  return Object.entries(filter).flatMap(([field, rule]) => {
    if (field !== "$id" && field.startsWith("$")) return [[field, null, rule]];
    if (!isObject(rule)) return [[field, "$in", rule]];
    return Object.entries(rule).flatMap(([operator, value]) =>
      (isList(operator) ? [value].flat() : [value]).map((each) => [field, operator, each]),
    );
  });
}

const isList = (operator) => operator === "$in" || operator === "$nin";

function filterOf(conditions) {
  const rule = (own) => {
    const [[, first, only]] = own;
    if (first === null || (first === "$in" && own.length === 1)) return only;
    const operators = [...Map.groupBy(own, ([, operator]) => operator)].map(([operator, alike]) => {
      const values = alike.map(([, , value]) => value);
      return [operator, isList(operator) ? values : values.at(-1)];
    });
    return Object.fromEntries(operators);
  };
  const byField = [...Map.groupBy(conditions, ([field]) => field)];
  return Object.fromEntries(byField.map(([field, own]) => [field, rule(own)]));
}

export function hasCondition(filter, ...condition) {
  return conditionsOf(filter).some((each) => isSame(each, condition));
}

export function withCondition(filter, ...condition) {
  return filterOf([...conditionsOf(withoutCondition(filter, ...condition)), condition]);
}

export function withoutCondition(filter, ...condition) {
  return filterOf(conditionsOf(filter).filter((each) => !isSame(each, condition)));
}

export function withoutField(filter, name) {
  return filterOf(conditionsOf(filter).filter(([field]) => field !== name));
}
