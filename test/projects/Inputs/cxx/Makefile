app: main.o left.o
	$(CXX) $(CXXFLAGS) $^ -o $@
