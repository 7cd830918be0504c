/* Names values for BMOA to compare, beside those that the program prints. */
