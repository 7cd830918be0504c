double third(double value);
double fifth(double value);
double seventh(double value);
double tenth(double value);
