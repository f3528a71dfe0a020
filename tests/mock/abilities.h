/* The abilities, from the game downwards. */
#pragma once

#include "tests/mock/mock.h"

#define MOCK_ABILITIES(X) \
	X(mock_surface) \
	X(mock_swapchain) \
	X(mock_queue_lock)

#define DECLARE_ABILITY(name) extern const struct mock_ability name;
MOCK_ABILITIES(DECLARE_ABILITY)
