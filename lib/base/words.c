#include "base/words.h"

bool words_contain(const char *words, const char *word) {
    size_t wanted = strlen(word);
    while (*words) {
        size_t len = strcspn(words, " ");
        if (len == wanted && memcmp(words, word, len) == 0)
            return true;
        words += len + (words[len] == ' ');
    }
    return false;
}
