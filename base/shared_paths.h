/* Safely opens paths that may lead through a folder which other users can write to, such as /tmp. The kernel's own
 * protection is optional, and covers only links that lie directly in a sticky folder. */
#pragma once

#include <stdbool.h>

/* Returns an O_PATH descriptor, or -1 with errno set. Below a shared folder, a link or a pipe is refused unless the
 * user or root owns it. With `makes_folders`, missing components are created as folders with mode 700. */
int shared_path_open(const char *path, bool makes_folders);
/* Like shared_path_open, but opens the parent folder. The path's last component need not exist. */
int shared_path_open_parent(const char *path, bool makes_folders);

/* Returns whether an errno from the functions above means that a link or a pipe was refused. */
bool shared_path_was_refused(int error);
/* Like strerror, but also explains a refusal. */
const char *shared_path_strerror(int error);
