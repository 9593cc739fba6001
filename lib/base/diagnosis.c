#include "base/diagnosis.h"

void exam_note(const Examination *exam, Health health, const char *fix, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = str_vformat(exam->arena, format, args);
    va_end(args);
    vec_push(exam->arena, exam->diagnoses, (Diagnosis){health, exam->subject, message, fix});
}
