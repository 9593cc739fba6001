/* A child process whose standard input and output are a connection to it. It has no shell and no terminal,
 * and every wait has a time limit. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/error.h"

typedef struct Coprocess Coprocess;

/* Finds the program on PATH. It inherits the environment but for git's variables and `variables`
 * ("NAME=value" each), and ends with the arena at the latest. `silence` bounds each wait for it. */
Coprocess *coprocess_start(Arena *arena, const Strings *arguments, const Strings *variables, Millis silence,
                           Error *err);

/* Reads from the program's output. Returns a count, 0 at the end, or -1 after too long a silence. */
ssize_t coprocess_read(Coprocess *process, char *buffer, size_t size);
/* Writes to the program's input. Returns false after too long a silence. Data that the program no longer
 * reads is dropped. */
bool coprocess_write(Coprocess *process, Bytes data);

/* Closes its input, allows it `grace` to exit, then kills it. Returns its exit status, or -1. */
int coprocess_finish(Coprocess *process, Millis grace);
/* Like coprocess_finish, but first reads up to a megabyte of output. */
int coprocess_collect(Coprocess *process, Buf *output);
/* Returns the last few kilobytes of the program's standard error. */
const char *coprocess_stderr(const Coprocess *process);
