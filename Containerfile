# The grader for macOS and Windows. docs/platforms.md has the commands.
FROM python:3.11-slim-bookworm

# Python and its libraries stay out of the course's folder: Landlock's rules do not hold on a
# mounted folder, and a notebook that runs as another user cannot enter it.
ENV AUTOGRADER_CONTAINER=1 AUTOGRADER_ENVIRONMENTS=/cache \
    XDG_CACHE_HOME=/cache UV_PYTHON_INSTALL_DIR=/cache/python

COPY pyproject.toml constraints.txt README.md LICENSE grading.yml /source/
COPY assignments /source/assignments
COPY autograder /source/autograder
COPY reference /source/reference
COPY tests/hidden /source/tests/hidden
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[canvas]' \
    && rm -r /source \
    && python -c 'import matplotlib.pyplot'

# Only root can enter its home. That closes the course to a notebook that runs as another user,
# whatever modes the mount pretends to have.
RUN chmod 700 /root
WORKDIR /root/course
ENTRYPOINT ["autograder"]
