// Everything that device code takes from this header is built in.
#pragma once
