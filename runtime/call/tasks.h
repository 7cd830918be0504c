/* Carries out an order, and prints the answer. Its lines are:
 *
 *   o NUMBER SIZE DIGEST VALUES [PLACE=BITS]...   an input returned; a place is REGION:OFFSET
 *   e NUMBER END IMPORT                           it did not
 *   f FLAG                                        a flag that was set
 *   p CELL BITS SEAL                              a cell of the parity
 *   w NUMBER PLACE=BITS                           a value that only one of two parities has
 *   s REGION REGION                               they are the same memory
 *   i PLACE=BITS                                  a value of the input
 *   v PLACE=BITS                                  a value that it returned or stored
 *   r FLAG SIZE BITS                              the result of a traced operation
 *   .                                             the end of an answer */
#pragma once

#include "call/order.h"

void task_choose(const Order *order);
void task_repeat(const Order *order);
void task_recover(const Order *order);
void task_describe(const Order *order);
void task_peek(const Order *order);
