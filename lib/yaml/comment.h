/* Comments. The reader drops them, so whoever needs one finds it again in the text, by the line
 * that a node remembers. */
#pragma once

/* From the first # that follows a blank and is outside quotes; "" if there is none. */
const char *comment_in_line(const char *line);
