/* The C library's functions that can run out of memory, of addresses, of threads or of keys. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/mock/faults/faults.h"

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define INTERPOSE(type, name, failure, parameters, arguments) \
	EXPORTED type name parameters \
	{ \
		static type(*_Atomic next) parameters; \
\
		if (FAILS(#name)) { \
			errno = ENOMEM; \
			return failure; \
		} \
		if (!next) \
			next = (type(*) parameters)dlsym(RTLD_NEXT, #name); \
		return next arguments; \
	}

/* clang-format off */
INTERPOSE(void *, malloc, NULL, (size_t bytes), (bytes))
INTERPOSE(void *, calloc, NULL, (size_t count, size_t bytes), (count, bytes))
INTERPOSE(void *, realloc, NULL, (void *old, size_t bytes), (old, bytes))
INTERPOSE(void *, reallocarray, NULL, (void *old, size_t count, size_t bytes), (old, count, bytes))
INTERPOSE(char *, strdup, NULL, (const char *text), (text))
INTERPOSE(char *, realpath, NULL, (const char *path, char *resolved), (path, resolved))
INTERPOSE(FILE *, fopen64, NULL, (const char *path, const char *mode), (path, mode))
INTERPOSE(int, scandirat64, -1,
          (int folder, const char *path, struct dirent64 ***found, int (*wants)(const struct dirent64 *),
           int (*compare)(const struct dirent64 **, const struct dirent64 **)), (folder, path, found, wants, compare))
INTERPOSE(DIR *, opendir, NULL, (const char *path), (path))
INTERPOSE(DIR *, fdopendir, NULL, (int descriptor), (descriptor))
INTERPOSE(void *, mmap64, MAP_FAILED, (void *at, size_t bytes, int protection, int flags, int descriptor, off64_t offset),
          (at, bytes, protection, flags, descriptor, offset))
INTERPOSE(int, pthread_create, EAGAIN,
          (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
          (thread, attributes, run, argument))
INTERPOSE(int, pthread_key_create, EAGAIN, (pthread_key_t *key, void (*destroy)(void *)), (key, destroy))
INTERPOSE(int, pthread_setspecific, ENOMEM, (pthread_key_t key, const void *value), (key, value))
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
