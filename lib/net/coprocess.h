/* A child process that is talked to like a server: no shell, no terminal, and no wait without an end. */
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

/* From its standard output: a count, 0 at the end, or -1 after too long a silence. */
ssize_t coprocess_read(Coprocess *process, char *buffer, size_t size);
/* To its standard input. False after too long a silence; what it no longer reads is dropped. */
bool coprocess_write(Coprocess *process, Bytes data);

/* Closes its input, allows it `grace` to exit, then kills it. Returns its exit status, or -1. */
int coprocess_finish(Coprocess *process, Millis grace);
/* The same for a program that only answers: gives it no input, and takes up to a megabyte of output. */
int coprocess_collect(Coprocess *process, Buf *output);
/* The last of what it has written to standard error. */
const char *coprocess_stderr(const Coprocess *process);
