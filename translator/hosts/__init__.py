"""C++ and C# that is shipped into the builds of users, as it stands or with repeated members written out by Jinja."""
