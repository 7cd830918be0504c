#include <stdio.h>

static double share(double amount, double parts) {
  return amount / parts; /* </script><script>alert("é中")</script><!-- {{DATA}} &amp; */
}

int main(int argc, char **argv) {
  for (int i = 1; i <= 4000; i++)
    printf("<b>\"é中\"</b> %.17g\n", share(i, 6.0 + argc));
}
