app: main.o sums.o
	$(FC) $(FFLAGS) $^ -o $@

main.o: sums.o

%.o: %.f90
	mkdir -p modules
	$(FC) $(FFLAGS) -J modules -c $<
