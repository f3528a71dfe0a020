/* Paths that may lead through a folder which other users can write to, such as /tmp. The kernel's own guard is
 * optional, and covers only links that lie directly in a sticky folder. */
#pragma once

#include <stdbool.h>

/* An O_PATH descriptor of what the path names, or -1 with errno set. Below a shared folder, a link or a pipe is refused
 * unless it is the user's or root's. With `makes_folders`, missing steps become folders for the user alone. */
int shared_path_open(const char *path, bool makes_folders);
/* The same for the folder in which the path's last step lies, whether or not that exists. */
int shared_path_open_parent(const char *path, bool makes_folders);

/* Whether an errno of those two is such a refusal. */
bool shared_path_was_refused(int error);
/* As strerror, with words for a refusal. */
const char *shared_path_strerror(int error);
