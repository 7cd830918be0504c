AM_CFLAGS = -freciprocal-math

noinst_LTLIBRARIES = libseventh.la
libseventh_la_SOURCES = seventh.c

lib_LTLIBRARIES = libthird.la
libthird_la_SOURCES = third.c
libthird_la_LIBADD = libseventh.la

bin_PROGRAMS = app
app_SOURCES = main.c
nodist_app_SOURCES = tenth.c
app_LDADD = libthird.la
