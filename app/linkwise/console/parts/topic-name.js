// What a topic is called.

export function topicName({ label, words }) {
  return label ?? words.slice(0, 3).join(", ");
}
