# Appends a flag of its own, and removes its generated source and its response file after use.
override CFLAGS += -freciprocal-math

app: main.o tenth.o libseventh.a libthird.so
	echo 'main.o tenth.o -L. -lseventh -lthird' > app.rsp
	$(CC) $(CFLAGS) @app.rsp -Wl,-rpath,'$$ORIGIN' -o $@
	rm app.rsp

libseventh.a: seventh.o
	$(AR) rcs $@ $^

libthird.so: third.c
	$(CC) $(CFLAGS) -fPIC -shared -Wl,-soname,$@.1 $< -o $@.1.0
	ln -sf $@.1.0 $@.1
	ln -sf $@.1 $@

%.c: %.c.in
	sed s/@DIVISOR@/10/ $< > $@
.INTERMEDIATE: tenth.c

clean:
	rm -f app *.o lib*
