"""The values of the `language` training setting."""

import Stemmer

STEMMED_LANGUAGES = tuple(name for name in Stemmer.algorithms() if "porter" not in name)
# Words are split the same way in every language, so these differ only in their stop words.
LANGUAGES = tuple(sorted((*STEMMED_LANGUAGES, "chinese", "japanese", "korean", "thai", "none")))
DEFAULT_LANGUAGE = "english"
