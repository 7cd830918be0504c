/* A library that is built beforehand, and so has no shadows. */
void unknown_copy(real *to, const real *from) { *to = *from; }

void unknown_scale(real *x, real factor) { *x *= factor; }

void unknown_call(real (*source)(void), real *result) { *result = source(); }
