/* Adds up a million short trips. The sum carries each addition's rounding error into the next
 * one, which works only while the compiler keeps the operations in the order written. */
#include <stdio.h>

enum { TRIPS = 1000000 };

static float trips[TRIPS];

static float total_distance(const float *lengths, int count) {
  float total = 0;
  float lost = 0;
  for (int i = 0; i < count; i++) {
    float step = lengths[i] - lost;
    float next = total + step;
    lost = (next - total) - step;
    total = next;
  }
  return total;
}

int main(void) {
  for (int i = 0; i < TRIPS; i++)
    trips[i] = 0.1f * (float)(1 + i % 7);
  printf("%.2f km\n", total_distance(trips, TRIPS));
  return 0;
}
