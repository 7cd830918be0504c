/* Keeps what compilers reply to questions, for as long as all that they looked at is unchanged. */
#pragma once

#include "capture/questions.h"

/* An Answerer, whose data is a Store. */
Reply reply_from_store(Question question, void *store);
