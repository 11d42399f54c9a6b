mod $part;
