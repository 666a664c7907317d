#define STEP 1111
