/* Printing a verdict. Pushed text is escaped here, for the format that it goes into. */
#pragma once

#include "base/buf.h"
#include "model/verdict.h"

typedef struct {
    bool colour;
    /* For a pusher, who hears nothing if there is nothing to say. Otherwise a summary of the
     * changes and the coverage is always given. */
    bool quiet;
    bool with_old_faults; /* it lists every fault of one commit, and so is about no push */
} TextStyle;

void report_text(Buf *out, const Verdict *verdict, TextStyle style);
void report_json(Buf *out, const Verdict *verdict);
void report_sarif(Buf *out, const Verdict *verdict);
void report_markdown(Buf *out, const Verdict *verdict);
