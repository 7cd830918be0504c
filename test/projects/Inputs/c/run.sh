#!/bin/sh
mkdir -p results && cd results && ../app >app.txt && cat app.txt
