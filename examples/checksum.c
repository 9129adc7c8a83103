// The source of checksum.ll: an Adler checksum with a modulus of the caller's choice.
unsigned checksum(const unsigned char *bytes, unsigned length, unsigned modulus) {
    unsigned low = 1, high = 0;
    for (unsigned i = 0; i < length; i++) {
        low += bytes[i];
        high += low;
    }
    return (high % modulus) << 16 | low % modulus;
}
