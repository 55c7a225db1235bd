#!/bin/sh
echo Hello from hello
