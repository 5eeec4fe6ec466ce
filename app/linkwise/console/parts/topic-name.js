// A topic has no name of its own, so it goes by its strongest words.

export function topicName(words) {
  return words.slice(0, 3).join(" · ");
}
